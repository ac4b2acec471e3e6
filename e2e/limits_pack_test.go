package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// runCapped gives a command 1 GiB and a minute of processor time, which a loaded machine does not use up. It returns all that it printed.
func runCapped(t *testing.T, wantStatus int, args ...string) string {
	t.Helper()
	command := harness.Command{Args: append([]string{"sh", "-c", `ulimit -d 1048576; ulimit -t 60; exec "$@" 2>&1`, "sh", harness.Binary(t)}, args...)}
	said := command.Run(t, wantStatus)
	if strings.Contains(said, "fatal error") { // Go's runtime exits with 2, as toolgate does
		t.Fatalf("%.300s", said)
	}
	return said
}

// grown pads a file with zeros, which take no room on the disk.
func grown(t *testing.T, path string, size int64) string {
	t.Helper()
	if err := os.Truncate(path, size); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLimitOnAPacksSize(t *testing.T) {
	t.Parallel()
	const pack, limit = `{"policy":{"tool-validation":{}}}`, 64 << 20
	path := harness.WritePack(t, pack+strings.Repeat(" ", limit-len(pack)))
	harness.WantMentions(t, runCapped(t, 0, "validate", path), "is valid")
	harness.WantMentions(t, runCapped(t, 2, "validate", grown(t, path, 10*limit)), "over 64 MiB")
	harness.WantMentions(t, runCapped(t, 2, "validate", "/dev/zero"), "over 64 MiB")
	naming := filepath.Join(filepath.Dir(path), "naming.yaml")
	harness.Replace(t, naming, "policy: {tool-validation: {declared_tools: [t], schemas: {t: {$ref: pack.yaml}}}}")
	harness.WantMentions(t, runCapped(t, 1, "validate", naming), "over 64 MiB")
}

func TestLimitsOnAPack(t *testing.T) {
	t.Parallel()
	withSchema := func(schema string) string {
		return "policy: {argument-validation: {}, tool-validation: {declared_tools: [t], schemas: {t: " + schema + "}}}"
	}
	repeating := func(anchor string) func(int) string {
		return func(n int) string {
			return withSchema("{x: &a " + anchor + ", default: [" + numberedList(n, "*a") + "]}")
		}
	}
	for _, c := range []struct {
		name    string
		fits    int
		mention string
		pack    func(n int) string
	}{
		{"nesting", 250, "256 levels", func(n int) string { return withSchema("{default: " + nestedIn(n, "[", "", "]") + "}") }},
		{"aliased values", 1040, "aliases expand", repeating("[" + numberedList(1000, "0") + "]")},
		{"aliased text", 1000, "aliases expand", repeating(quotedText(64_000))},
		{"mirrored headers", 1000, "1000 paths", func(n int) string {
			return withSchema("{properties: {" + numberedList(n, "p#: {x-mcp-header: H#}") + "}}")
		}},
		{"duration", 87_600, "ten years", func(n int) string { return fmt.Sprintf("policy: {idempotency: {tools: {t: {keep: %dh}}}}", n) }},
		{"timeout_ms", 3_600_000, "1 to 3600000", func(n int) string {
			return fmt.Sprintf("policy: {tool-validation: {semantic_validation: {enabled: true, endpoint: 'http://127.0.0.1/', timeout_ms: %d}}}", n)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			harness.WantMentions(t, runCapped(t, 0, "validate", harness.WritePack(t, c.pack(c.fits))), "is valid")
			if said := runCapped(t, 1, "validate", harness.WritePack(t, c.pack(10*c.fits))); !strings.Contains(said, c.mention) || strings.Contains(said, "a key must be text") {
				t.Errorf("got %.600s", said)
			}
		})
	}
}

func TestLimitOnACasesRounds(t *testing.T) {
	t.Parallel()
	run := func(status int, cases string) string {
		return runCapped(t, status, "test", harness.WriteFiles(t, map[string]string{"pack.yaml": weatherPack, "pack_test.yaml": cases}))
	}
	harness.WantMentions(t, run(0, "- {times: 10000, call: get_weather, expect: allow}"), "1 passed")
	harness.WantMentions(t, run(2, "- {times: 100000, call: get_weather, expect: allow}"), "1 to 10000")
	harness.WantMentions(t, run(2, "- {times: 10, steps: [{times: 10000, call: get_weather, expect: allow}]}"), "1 to 10000")
}

func TestLimitOnASizeFlag(t *testing.T) {
	t.Parallel()
	pack := harness.WritePack(t, weatherPack)
	gate := startLimited(t, weatherPack, "--max-body", "1GiB", "--record", "recording.jsonl", "--record-max", "1GiB")
	wantAnswer(t, gate.call(t, declared, "1"), "allow")
	for _, flag := range []string{"--max-body", "--record-max"} {
		harness.WantMentions(t, runCapped(t, 2, "serve", "--pack", pack, "--grpc", "127.0.0.1:0", flag, "10GiB"), flag, "1GiB")
	}
}
