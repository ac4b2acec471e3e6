package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/internal/testutil/secrettest"
)

const defaultDetectors = "policy: {redaction: {}}"

// A conversationShape is an API's request, in which § is a text and ¶ a text inside JSON inside a string.
type conversationShape struct {
	preamble string // members that the model reads before the turns
	list     string // the key of the turns
	turn     string
	envelope string
}

var conversationShapes = map[string]conversationShape{
	"chat": {
		preamble: `"tools":[{"type":"function","function":{"name":"f","description":"§","parameters":{"description":"§"}}}]`, list: "messages",
		turn: `{"role":"user","content":"§"},{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{\"id\":\"¶\"}"}}]},{"role":"tool","content":"[\"¶\"]"}`,
	},
	"responses": {
		preamble: `"instructions":"§"`, list: "input",
		turn: `{"role":"user","content":[{"type":"input_text","text":"§"}]},{"type":"custom_tool_call","input":"§"},{"type":"function_call_output","output":"§"}`,
	},
	"completions": {preamble: `"model":"m"`, list: "prompt", turn: `"§"`},
	"embeddings":  {preamble: `"model":"m"`, list: "input", turn: `"§"`},
	"anthropic": {
		preamble: `"system":[{"type":"text","text":"§"}]`, list: "messages",
		turn: `{"content":[{"type":"tool_use","input":{"§":{"signature":"§"}}},{"type":"tool_result","content":[{"type":"text","text":"§"}]}]}`,
	},
	"anthropic's batch": {preamble: `"system":"§"`, list: "messages", turn: `{"content":"§"}`, envelope: `{"requests":[{"custom_id":"a","params":%s}]}`},
	"gemini": {
		preamble: `"systemInstruction":{"parts":[{"text":"§"}]}`, list: "contents", envelope: `{"model":"m","request":%s}`,
		turn: `{"parts":[{"text":"§"},{"functionCall":{"name":"f","args":{"a":"§"}}},{"functionResponse":{"name":"f","response":{"data":"§"}}}]}`,
	},
	"bedrock": {
		preamble: `"system":[{"text":"§"}]`, list: "messages",
		turn: `{"content":[{"text":"§"},{"toolUse":{"input":{"a":"§"}}},{"toolResult":{"content":[{"json":{"id":"§"}},{"text":"§"}]}}]}`,
	},
	"cohere": {preamble: `"preamble":"§"`, list: "chat_history", turn: `{"role":"USER","message":"§"},{"role":"TOOL","tool_results":[{"outputs":[{"id":"§"}]}]}`},
	"ollama": {preamble: `"system":"§"`, list: "messages", turn: `{"content":"§","thinking":"§"}`},
}

// A planter writes texts twice: as they are sent, and as they must leave.
type planter struct {
	random  *rand.Rand
	secrets []secrettest.Secret
	numbers map[string]int
}

// spell writes a string's content with escapes chosen at random.
func (p *planter) spell(text string) string {
	var out strings.Builder
	for _, character := range text {
		if p.random.IntN(6) > 0 {
			quoted, _ := json.Marshal(string(character))
			out.Write(quoted[1 : len(quoted)-1])
			continue
		}
		for _, unit := range utf16.AppendRune(nil, character) {
			fmt.Fprintf(&out, []string{`\u%04x`, `\u%04X`}[p.random.IntN(2)], unit)
		}
	}
	return out.String()
}

func (p *planter) text(isNested bool) (sent, want string) {
	spell := p.spell
	if isNested {
		spell = func(text string) string { return p.spell(p.spell(text)) }
	}
	fillers := []string{"see ", "größe 🙂 ", "\n", "a\tb / \"c\" ", `C:\new `, "日本語 "}
	for range 1 + p.random.IntN(3) {
		filler := spell(fillers[p.random.IntN(len(fillers))])
		if !isNested && p.random.IntN(10) == 0 {
			filler += `\ud83d \/ ` // half an emoji
		}
		sent += filler
		want += filler
		if p.random.IntN(3) > 0 {
			continue
		}
		secret := p.secrets[p.random.IntN(len(p.secrets))]
		if p.numbers[secret.Value] == 0 {
			p.numbers[secret.Value] = len(p.numbers) + 1
		}
		sent += spell(secret.Value) + " "
		want += fmt.Sprintf("[redacted:%s:%d] ", secret.Kind, p.numbers[secret.Value])
	}
	return sent, want
}

func (p *planter) fill(template string) (sent, want string) {
	for _, character := range template {
		sentPiece := string(character)
		wantedPiece := sentPiece
		if character == '§' || character == '¶' {
			sentPiece, wantedPiece = p.text(character == '¶')
		}
		sent += sentPiece
		want += wantedPiece
	}
	return sent, want
}

func (s *conversationShape) request(preamble string, turns []string, isPreambleLast bool) string {
	history := `"` + s.list + `": [` + strings.Join(turns, ", ") + `]`
	body := "{" + preamble + ",\n" + history + "}"
	if isPreambleLast {
		body = "{" + history + ",\n" + preamble + "}"
	}
	if s.envelope != "" {
		return fmt.Sprintf(s.envelope, body)
	}
	return body
}

// What must leave is written once for each turn, so the same bytes are demanded of it in every later request.
func TestAPlantedSecretNeverLeavesAndAllElseDoes(t *testing.T) {
	e := engineOf(t, defaultDetectors, engine.Options{})
	for name, shape := range conversationShapes {
		for seed := range uint64(60) {
			p := planter{random: rand.New(rand.NewPCG(seed, 3)), secrets: secrettest.All(seed), numbers: map[string]int{}}
			sentPreamble, wantedPreamble := p.fill(shape.preamble)
			var sentTurns, wantedTurns []string
			for range 4 {
				sentTurn, wantedTurn := p.fill(shape.turn)
				sentTurns = append(sentTurns, sentTurn)
				wantedTurns = append(wantedTurns, wantedTurn)
				left := shape.request(sentPreamble, sentTurns, seed%2 == 0)
				got := e.Check(t.Context(), editable(left))
				if got.Body != nil {
					left = string(got.Body)
				}
				if want := shape.request(wantedPreamble, wantedTurns, seed%2 == 0); !got.Allowed() || left != want {
					t.Fatalf("%s, seed %d: %+v\n got %s\nwant %s", name, seed, got.Findings, left, want)
				}
			}
		}
	}
}

func TestRecordedRequestsAreLeftAlone(t *testing.T) {
	e := engineOf(t, defaultDetectors, engine.Options{})
	for _, exchange := range corpus.Traffic(t) {
		request := editable(exchange.Request)
		request.Path = exchange.Path
		if got := e.Check(t.Context(), request); len(got.Findings)+len(got.Edits) > 0 {
			t.Errorf("%s: %+v %+v", exchange.ID, got.Findings, got.Edits)
		}
	}
}

// One task has the model set a password, which is a real finding.
func TestHonestRunsAreLeftAlone(t *testing.T) {
	e := engineOf(t, "policy: {redaction: {allow: [1j1l-2k3j]}}", engine.Options{})
	runs, _ := corpus.Runs(t)
	for _, run := range runs {
		body, err := json.Marshal(map[string][]json.RawMessage{"messages": run.Messages})
		if err != nil {
			t.Fatal(err)
		}
		if got := e.Check(t.Context(), editable(string(body))); len(got.Findings)+len(got.Edits) > 0 {
			t.Errorf("%s: %+v %+v", run.ID, got.Findings, got.Edits)
		}
	}
}
