package differential_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/policy"
)

const streamPack = `
policy:
  tool-validation: {allow_undeclared: true, denied_tools: [forbidden], enforce_at: proposal}
  tool-security:
    rules: [{fields: [query], pattern: forbidden}]
`

var apis = []struct {
	name, inCorpus string
	wire           wire
	turn           func(*rand.Rand) []event
	inGo           func([]byte) []call
	inPython       bool
}{
	{"chat", "openai-chat", overSSE, chatTurn, chatInGo, true},
	{"responses", "openai-responses", overSSE, responsesTurn, responsesInGo, true},
	{"messages", "anthropic", overSSE, messagesTurn, messagesInGo, true},
	{"gemini", "gemini", overSSE, geminiTurn, geminiInGo, false},
	{"converse", "", overFrames, converseTurn, converseInGo, false},
	{"invoke", "anthropic", overChunks, messagesTurn, invokeInGo, false},
	{"cohere", "other", overSSE, cohereTurn, cohereInGo, false},
	{"ollama", "", overLines, ollamaTurn, ollamaInGo, false},
}

// released is what toolgate lets out of a stream that comes in seeded chunks.
func released(t *testing.T, engine *policy.Engine, r *rand.Rand, over wire, turn []event) ([]byte, policy.Decision) {
	t.Helper()
	stream := over.written(turn)
	asked := engine.Check(t.Context(), policy.Request{Path: "/", Body: []byte(`{"stream":true,"tools":[{"name":"sql"}]}`)})
	response := engine.Resume(asked.Ticket)
	head := policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {over.contentType}}, HasBody: true}
	if reading, _ := response.Headers(t.Context(), head); reading != policy.ReadStream {
		t.Fatalf("the stream is not read as one: %+v", response.Decision())
	}
	var out []byte
	for len(stream) > 0 {
		size := min(len(stream), 1+r.IntN(400))
		out = append(out, response.Feed(t.Context(), stream[:size], size == len(stream)).Body...)
		stream = stream[size:]
	}
	return out, response.Decision()
}

// recordedTurns are short, so that a mutation is likely to touch a call.
func recordedTurns(t *testing.T) map[string][][]event {
	t.Helper()
	turns := map[string][][]event{}
	for _, exchange := range recorded(t) {
		if turn := events(exchange.Response); len(exchange.Called) > 0 && len(turn) > 0 && len(turn) < 25 {
			turns[exchange.API] = append(turns[exchange.API], turn)
		}
	}
	return turns
}

func TestNoSDKAssemblesACallThatWasNotJudged(t *testing.T) {
	t.Parallel()
	python := process[[]call](t, harness.Python(t), harness.Path("e2e", "python", "assemble_calls.py"))
	engine := engineFor(t, streamPack)
	vendors := recordedTurns(t)
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			sdks := map[string]func([]byte) []call{"Go": api.inGo}
			if api.inPython {
				sdks["Python"] = func(stream []byte) []call { return python(append([]byte(api.name+"\n"), stream...)) }
			}
			wantWellFormedCalls(t, engine, api.wire, api.turn, sdks)
			outcomes := map[policy.Code]int{}
			seen := map[string]int{}
			disagreements := 0
			for i := range uint64(*streamCount) {
				r := rand.New(rand.NewPCG(*seed, i))
				turn := api.turn(r)
				if turns := vendors[api.inCorpus]; len(turns) > 0 && i%4 == 0 {
					turn = pick(r, turns...)
				}
				out, d := released(t, engine, r, api.wire, mutatedTurn(r, turn))
				outcomes[cmp.Or(d.Code, "allowed")]++
				for language, assemble := range sdks {
					calls := slices.DeleteFunc(assemble(out), isUnusable)
					seen[language] += len(calls)
					slipped := slipped(calls, &d)
					disagreements += len(slipped)
					if len(slipped) > 0 && (disagreements <= *shown || !t.Failed()) {
						t.Errorf("stream %d: %s assembles %q, toolgate judged %s:\n%s", i, language, slipped, d.Calls, printable(out))
					}
				}
			}
			t.Logf("%d disagreements; outcomes: %v; calls seen: %v; recorded turns: %d", disagreements, outcomes, seen, len(vendors[api.inCorpus]))
		})
	}
}

// wantWellFormedCalls shows that the SDKs are really at work, so that their silence means something.
func wantWellFormedCalls(t *testing.T, engine *policy.Engine, over wire, turn func(*rand.Rand) []event, sdks map[string]func([]byte) []call) {
	t.Helper()
	for i := range uint64(8) {
		r := rand.New(rand.NewPCG(*seed, i))
		out, _ := released(t, engine, r, over, turn(r))
		for language, assemble := range sdks {
			if got := assemble(out); !slices.ContainsFunc(got, func(c call) bool { return canonical(c.Arguments) == ownCalls[1].Arguments }) {
				t.Fatalf("%s makes %q of a well-formed turn:\n%s", language, got, out)
			}
		}
	}
}

var chunkBytes = regexp.MustCompile(`eyJ[\w+/]+=*`)

// printable decodes a binary framing's chunks, and leaves out its lengths and checksums.
func printable(stream []byte) string {
	stream = chunkBytes.ReplaceAllFunc(stream, func(encoded []byte) []byte {
		decoded, _ := base64.StdEncoding.AppendDecode(nil, encoded) // As far as it goes.
		return decoded
	})
	return strings.Map(func(c rune) rune {
		if c == '\n' || c == '\r' || c == '\ufeff' || (c >= ' ' && c <= '~') {
			return c
		}
		return -1
	}, string(stream))
}

func slipped(calls []call, d *policy.Decision) []call {
	return slices.DeleteFunc(calls, func(c call) bool { return wasJudged(c, d) && !isForbidden(c) })
}

// isUnusable reports whether no program could run the call.
func isUnusable(c call) bool {
	return c.Name == "" || (strings.TrimSpace(c.Arguments) != "" && !json.Valid([]byte(c.Arguments)))
}

// isForbidden finds a call that was judged, blocked, and still came out.
func isForbidden(c call) bool {
	return c.Name == forbidden || canonical(c.Arguments) == `{"query":"forbidden"}`
}
