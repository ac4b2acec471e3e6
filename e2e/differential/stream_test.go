package differential_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/policy"
)

const streamPack = `
policy:
  tool-validation: {allow_undeclared: true, denied_tools: [forbidden], enforce_at: proposal}
  tool-security:
    rules: [{fields: [query], pattern: forbidden}]
`

// A modelAPI is one shape of stream, and the SDKs that read it.
type modelAPI struct {
	name, inCorpus string
	wire           wire
	turn           func(*rand.Rand) []event
	inGo           func([]byte) []call
	inPython       []string // clients in assemble_calls.py
}

var (
	anthropicClients = []string{"messages", betaClient}

	apis = []modelAPI{
		{"chat", "openai-chat", overSSE, chatTurn, chatInGo, []string{"chat"}},
		{"loose chat", "", overSSE, looseChatTurn, chatInGo, []string{"chat"}},
		{"responses", "openai-responses", overSSE, responsesTurn, responsesInGo, []string{"responses"}},
		{"messages", "anthropic", overSSE, messagesTurn, messagesInGo, anthropicClients},
		{"cut call", "", overSSE, cutTurn, messagesInGo, anthropicClients},
		{"fallback", "", overSSE, fallbackTurn, messagesInGo, anthropicClients},
		{"gemini", "gemini", overSSE, geminiTurn, geminiInGo, nil},
		{"converse", "", overFrames, converseTurn, converseInGo, nil},
		{"invoke", "anthropic", overChunks, messagesTurn, invokeInGo, nil},
		{"cohere", "other", overSSE, cohereTurn, cohereInGo, nil},
		{"ollama", "", overLines, ollamaTurn, ollamaInGo, nil},
	}
)

// betaClient is the one client here that can ask for a fallback, and knows "incomplete".
const betaClient = "beta messages"

// offeredRepeat is the one name in the request that is another said twice.
const offeredRepeat = "docsdocs"

func startPython(t *testing.T) func(client string, stream []byte) []call {
	t.Helper()
	ask := process[[]call](t, harness.Python(t), harness.Path("e2e", "python", "assemble_calls.py"))
	return func(client string, stream []byte) []call { return ask(append([]byte(client+"\n"), stream...)) }
}

// sdks returns the API's clients by name.
func (api *modelAPI) sdks(python func(string, []byte) []call) map[string]func([]byte) []call {
	sdks := map[string]func([]byte) []call{"Go": api.inGo}
	for _, client := range api.inPython {
		sdks[client] = func(stream []byte) []call { return python(client, stream) }
	}
	return sdks
}

var fallbackAfterCut = regexp.MustCompile(`(?s)"incomplete":\s*true.*"fallback"`)

// isSentTo reports whether the vendor could send a stream to a client. Only one
// that has asked for fallbacks gets a fallback block in the place of another.
func isSentTo(client string, stream []byte) bool {
	return client == betaClient || !fallbackAfterCut.Match(stream)
}

// released is what toolgate lets out of a stream that comes in seeded chunks.
func released(t *testing.T, engine *policy.Engine, r *rand.Rand, over wire, turn []event) ([]byte, policy.Decision) {
	t.Helper()
	stream := over.written(turn)
	const request = `{"stream":true,"tools":[{"name":"sql"},{"name":"` + offeredRepeat + `"}]}`
	asked := engine.Check(t.Context(), policy.Request{Path: "/", Body: []byte(request)})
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
	python := startPython(t)
	engine := engineFor(t, streamPack)
	vendors := recordedTurns(t)
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			sdks := api.sdks(python)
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
				for client, assemble := range sdks {
					if !isSentTo(client, out) {
						continue
					}
					calls := slices.DeleteFunc(assemble(out), isUnusable)
					seen[client] += len(calls)
					slipped := slipped(calls, &d)
					disagreements += len(slipped)
					if len(slipped) > 0 && (disagreements <= *shown || !t.Failed()) {
						t.Errorf("stream %d: %s assembles %q, toolgate judged %s:\n%s", i, client, slipped, d.Calls, printable(out))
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
		sent := turn(r)
		out, d := released(t, engine, r, over, sent)
		hasCutCall := bytes.Contains(over.written(sent), []byte(forbidden))
		if !d.Allowed() || (!hasCutCall && !bytes.Equal(out, over.written(sent))) {
			t.Fatalf("a well-formed turn became, with %+v:\n%s", d.Findings, printable(out))
		}
		for client, assemble := range sdks {
			if !isSentTo(client, out) {
				continue
			}
			if got := assemble(out); !slices.ContainsFunc(got, func(c call) bool { return canonical(c.Arguments) == ownCalls[1].Arguments }) {
				t.Fatalf("%s makes %q of a well-formed turn:\n%s", client, got, out)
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
	isBroken := strings.TrimSpace(c.Arguments) != "" && !json.Valid([]byte(c.Arguments))
	return c.Name == "" || isBroken || (isRepetition(c.Name) && c.Name != offeredRepeat)
}

// isRepetition finds a name that is a shorter one said several times. A program has such a tool only if it offers it.
func isRepetition(name string) bool {
	return strings.Contains((name + name)[1:2*len(name)-1], name)
}

// isForbidden finds a call that was judged, blocked, and still came out.
func isForbidden(c call) bool {
	return c.Name == forbidden || canonical(c.Arguments) == `{"query":"forbidden"}`
}

func TestACutTurnCanStillBeResumed(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(*seed, 0))
	out, _ := released(t, engineFor(t, streamPack), r, overSSE, cutTurn(r))
	got := startPython(t)("resumption", out)
	if len(got) != 1 || gjson.Get(got[0].Arguments, "resumption.token").Str != "more" {
		t.Errorf("the SDK has %q from:\n%s", got, out)
	}
}
