package recording_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/recording"
)

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func read(text string) (entries []*recording.Entry, warnings []string, err error) {
	for entry, err := range recording.Read("r", strings.NewReader(text), func(warning string) { warnings = append(warnings, warning) }) {
		if err != nil {
			return nil, nil, err
		}
		entries = append(entries, entry)
	}
	return entries, warnings, nil
}

// The fixture stands for users' recordings, so it is never written again.
func TestVersion1Opens(t *testing.T) {
	fixture := contents(t, "testdata/v1.jsonl")
	for _, text := range []string{fixture, "\ufeff" + strings.ReplaceAll(fixture, "\n", "\r\n\r\n")} {
		entries, warnings, err := read(text)
		var got []string
		for _, e := range entries {
			summary := fmt.Sprint(e.Stage, " ", e.Caller.ID, " ", e.Outcome.Code)
			for _, tool := range e.Tools {
				summary += " " + tool.Name + string(tool.InputSchema)
			}
			for _, call := range e.Calls {
				summary += " " + call.Name + string(call.Arguments)
			}
			got = append(got, summary)
		}
		want := []string{
			`offer newsroom  get_weather{"type":"object"}`, `proposal newsroom  get_weather{"city":"Zürich"}`, `offer newsroom `,
			`listing newsroom undeclared_tool shell{"required":["command"]}`, `call newsroom undeclared_tool shell{"command":"ls"}`,
		}
		if !slices.Equal(got, want) || warnings != nil || err != nil {
			t.Errorf("got %q, %q, %v", got, warnings, err)
		}
	}
}

// These fixtures are never written again either.
func TestVersions2And3OpenAndAreWhatIsWritten(t *testing.T) {
	fixture := contents(t, "testdata/v2.jsonl") + contents(t, "testdata/v3.jsonl")
	entries, warnings, err := read(fixture)
	if len(entries) != 8 || warnings != nil || err != nil {
		t.Fatalf("got %d entries, %q, %v", len(entries), warnings, err)
	}
	var written []byte
	for _, entry := range entries {
		line, err := entry.Line()
		if err != nil {
			t.Fatal(err)
		}
		written = append(written, line...)
	}
	if string(written) != fixture {
		t.Errorf("got %s", written)
	}
}

func TestACutAnywhereLosesOneLine(t *testing.T) {
	fixture := contents(t, "testdata/v1.jsonl")
	for line := range strings.Lines(fixture) {
		for end := 1; end < len(line)-1; end++ {
			if entries, warnings, err := read(fixture + line[:end]); len(entries) != 5 || len(warnings) != 1 || err != nil {
				t.Fatalf("cut after %q: %d entries, %q, %v", line[:end], len(entries), warnings, err)
			}
		}
	}
}

func TestSaysWhyAFileIsRefused(t *testing.T) {
	line, _, _ := strings.Cut(contents(t, "testdata/v1.jsonl"), "\n")
	for text, want := range map[string]string{
		`{"toolgate_recording":4,"time":5}`:               "r:1: the recording is of version 4",
		`{"verdict":"allow","decision_id":"a"}`:           "a decision log",
		`{"model":"m"}`:                                   `has no "toolgate_recording"`,
		"{\n  \"model\": \"m\"\n}":                        "not a recording",
		"policy: {}":                                      "not one JSON object",
		`{"toolgate_recording":1}`:                        `no valid "time"`,
		strings.Replace(line, `"get_weather"`, "null", 1): `no valid "name"`,
		line + line:                                       "more follows",
		strings.Replace(line, `"tools"`, `"tool"`, 1):     `unknown field "tool"`,
		strings.Replace(line, "newsroom", "n\xfc", 1):     "not UTF-8",
		strings.Replace(line, `"allow"`, `"Allow"`, 1):    `no valid "verdict"`,
		strings.Replace(line, `"offer"`, `"result"`, 1):   `no valid "stage"`,
	} {
		if _, _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func laxFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil { //nolint:gosec // the mode is what is tested
		t.Fatal(err)
	}
	return path
}

func TestFileIsPrivateBoundedAndAppended(t *testing.T) {
	const cut = `{"toolgate_rec`
	path := laxFile(t, cut)
	file, err := recording.Open(path, int64(len(cut+"\none\ntwo\n++")))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for _, lines := range []string{"one\n", "two\nthree\n", "4\n"} {
		if n, err := file.Write([]byte(lines)); n != len(lines) || err != nil {
			t.Errorf("got %d, %v", n, err)
		}
	}
	if got := contents(t, path); got != cut+"\none\ntwo\n" || !file.Full() {
		t.Errorf("got %q", got)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	if _, err := recording.Open(laxFile(t, "policy: {}\n"), 100); err == nil || !strings.Contains(err.Error(), "other than a recording") {
		t.Errorf("got %v", err)
	}
}
