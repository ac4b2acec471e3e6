package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// pagedTools returns the URL of an MCP server that has one tool on each page.
func pagedTools(t *testing.T, pages, description int) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			ID     json.RawMessage
			Method string
			Params struct{ Cursor string }
		}
		_ = json.NewDecoder(r.Body).Decode(&asked) // what is not JSON gets no answer
		w.Header().Set("Content-Type", "application/json")
		answer := `"error":{"code":-32601,"message":"no such method"}`
		switch page, _ := strconv.Atoi(asked.Params.Cursor); {
		case asked.ID == nil:
			w.WriteHeader(http.StatusAccepted)
			return
		case asked.Method == "initialize":
			answer = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"paged","version":"1"}}`
		case asked.Method == "tools/list":
			answer = fmt.Sprintf(`"result":{"tools":[{"name":"t%d","description":%s,"inputSchema":{"type":"object"}}]`, page+1, quotedText(description))
			if page+1 < pages {
				answer += fmt.Sprintf(`,"nextCursor":"%d"`, page+1)
			}
			answer += "}"
		}
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, asked.ID, answer)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestLimitsOnLearningFromAServer(t *testing.T) {
	t.Parallel()
	learn := func(status, pages, description int) string {
		return runCapped(t, status, "learn", "--timeout", "5m", "--mcp", pagedTools(t, pages, description))
	}
	harness.WantMentions(t, learn(0, 1000, 1), "- t1000")
	harness.WantMentions(t, learn(2, 10_000, 1), "over 1000")
	harness.WantMentions(t, learn(0, 31, 1<<20), "- t31")
	harness.WantMentions(t, learn(2, 320, 1<<20), "over 32 MiB")
}

// recordedLine is a line of a recording, less its end. Its stage and tools or calls come in rest.
func recordedLine(id int, rest string) string {
	return fmt.Sprintf(`{"toolgate_recording":1,"time":"2030-01-31T09:00:00Z","decision_id":"%d","outcome":{"verdict":"allow"},%s}`, id, rest)
}

func writeRecording(t *testing.T, text string) string {
	t.Helper()
	return filepath.Join(harness.WriteFiles(t, map[string]string{"recording.jsonl": text}), "recording.jsonl")
}

func TestLimitOnARecordedLine(t *testing.T) {
	t.Parallel()
	const limit = 128 << 20
	pack := harness.WritePack(t, weatherPack)
	line := recordedLine(1, `"stage":"call","calls":[{"name":"get_weather","arguments":{}}]`)
	path := writeRecording(t, line+strings.Repeat(" ", limit-len(line)))
	harness.WantMentions(t, runCapped(t, 0, "replay", "--pack", pack, path), "0 of 1 ")
	grown(t, path, 10*limit)
	harness.WantMentions(t, runCapped(t, 2, "replay", "--pack", pack, path), "the line has over")
	harness.WantMentions(t, runCapped(t, 2, "learn", path), "the line has over")
}

func TestLimitsOnARecordingsSize(t *testing.T) {
	t.Parallel()
	const size = 9 << 20 // more than may wait for the disk
	path := filepath.Join(t.TempDir(), "recording.jsonl")
	t.Run("serve", func(t *testing.T) {
		gate := startLimited(t, weatherPack, "--record", path, "--record-max", strconv.Itoa(size+1000))
		for range 10 {
			wantAnswer(t, gate.Send(t, request{Path: "/authz/mcp", Body: callWithValue(declared, quotedText(size))}), "allow")
		}
		gate.Says("the recording is full", 1)
	})
	harness.WantMentions(t, runCapped(t, 0, "replay", "--pack", harness.WritePack(t, weatherPack), path), "0 of 1 ")
}

func TestLimitsOnAReplaysMemory(t *testing.T) {
	t.Parallel()
	pack := harness.WritePack(t, weatherPack)
	replay := func(requests int) (report struct {
		Decisions int
		Changes   []struct{ Tool string }
	}) {
		var lines strings.Builder
		for i := range requests {
			fmt.Fprintln(&lines, recordedLine(i, fmt.Sprintf(`"stage":"offer","tools":[{"name":"t%d"}],"awaits":"proposal"`, i)))
		}
		fmt.Fprintln(&lines, recordedLine(0, `"stage":"proposal","calls":[{"name":"t0","arguments":{}}]`))
		said := runCapped(t, 1, "replay", "--json", "--pack", pack, writeRecording(t, lines.String()))
		_, rest, _ := strings.Cut(said, "{") // progress may come first
		if err := json.Unmarshal([]byte("{"+rest), &report); err != nil {
			t.Fatal(err)
		}
		return report
	}
	// The first request is now refused, so its response counts, as a change of its own, only once that is forgotten.
	for requests, want := range map[int]struct{ decisions, groups int }{1000: {1000, 1000}, 10_000: {10_000, 1001}, 100_000: {100_001, 1002}} {
		if got := replay(requests); got.Decisions != want.decisions || len(got.Changes) != want.groups {
			t.Errorf("%d requests gave %d decisions in %d groups", requests, got.Decisions, len(got.Changes))
		}
	}
}
