package engine_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const removing = `
policy:
  tool-validation:
    declared_tools: [ok, mcp__a__ok, "stored:assistant"]
    remove_from_offer: true
`

func engineOf(t testing.TB, text string, options engine.Options) *engine.Engine {
	t.Helper()
	file := filepath.Join(t.TempDir(), "pack.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	packs, err := pack.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(packs, options)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func editable(body string) *engine.Request {
	return &engine.Request{Path: "/v1/x", Header: http.Header{}, Body: []byte(body), Transport: engine.Transport{Edits: true}}
}

// In a case, what is between « and » is removed.
var removals = map[string]string{
	"chat":                `{"tools":[«{"type":"function","function":{"name":"bad"}}, »{"type":"function","function":{"name":"ok"}}],"tool_choice":"required"}`,
	"chat, none left":     `{"messages":[]«,"tools":[{"function":{"name":"bad"}}],"tool_choice":"auto","parallel_tool_calls":true»}`,
	"chat, legacy":        `{"messages":[]«,"functions":[{"name":"bad"}],"function_call":"auto"»}`,
	"chat, forces other":  `{"tools":[{"function":{"name":"ok"}}«,{"function":{"name":"bad"}}»],"tool_choice":{"type":"function","function":{"name":"ok"}}}`,
	"allowed tools":       `{"tools":[{"name":"ok"}«,{"name":"bad"}»],"tool_choice":{"type":"allowed_tools","mode":"required","tools":[«{"type":"function","name":"bad"},»{"type":"function","name":"ok"}]}}`,
	"responses, builtin":  `{"tools":[«{"type":"web_search"},{"type":"mcp","server_url":"https://a.example"},»{"type":"function","name":"ok"}]}`,
	"namespace":           `{"tools":[{"type":"namespace","name":"mcp__a","tools":[{"name":"ok"}«,{"name":"bad"}»]}«,{"type":"namespace","name":"mcp__b","tools":[{"name":"ok"}]}»]}`,
	"additional tools":    `{"input":[«{"type":"additional_tools","role":"developer","tools":[{"name":"bad"}]},»{"role":"user","content":"bad"}]«,"tool_choice":"auto"»}`,
	"found tools":         `{"tools":[{"name":"ok"}],"input":[{"type":"tool_search_output","call_id":"c","tools":[«{"name":"bad"}»]}]}`,
	"overrides assistant": `{"assistant_id":"a","tools":[«{"type":"code_interpreter"}»],"tool_choice":"auto"}`,
	"anthropic":           "{\n  \"tools\": [\n    {\"name\": \"ok\", \"input_schema\": {}}«,\n    {\"type\": \"bash_20250124\", \"name\": \"bash\"}»\n  ],\n  \"n\": 1.0\n}",
	"anthropic, server":   `{«"mcp_servers":[{"type":"url","url":"https://a.example","name":"a"}],»"tools":[{"name":"ok"}«,{"type":"mcp_toolset","mcp_server_name":"a"}»]}`,
	"batch": `{"requests":[{"params":{"tools":[{"name":"ok"}«,{"name":"bad"}»]}},{"params":{"tools":[{"name":"ok"}«,{"name":"bad"},{"name":"worse"}»],` +
		`"tool_choice":{"type":"any"}}},{"params":{"n":1«,"tools":[{"name":"bad"}],"tool_choice":{"type":"auto"}»}}]}`,
	"gemini":            `{"tools":[{"functionDeclarations":[«{"name":"bad"},»{"name":"ok"}]«,"googleSearch":{}»}«,{"codeExecution":{}}»],"toolConfig":{"functionCallingConfig":{"mode":"ANY","allowedFunctionNames":["ok"«,"bad"»]}}}`,
	"gemini, none left": `{"contents":[],«"tools":[{"function_declarations":[{"name":"bad"}]}],»"tool_config":{«"function_calling_config":{"mode":"AUTO"}»}}`,
	"bedrock":           `{"toolConfig":{"tools":[{"toolSpec":{"name":"ok"}}«,{"toolSpec":{"name":"bad"}}»,{"cachePoint":{}}]}}`,
	"bedrock, none":     `{"messages":[]«,"toolConfig":{"tools":[{"toolSpec":{"name":"bad"}},{"cachePoint":{}}],"toolChoice":{"auto":{}}}»}`,
	"cohere":            `{"message":"m","connectors":[«{"id":"web-search"}»]«,"tools":[{"name":"bad"}],"strict_tools":true»}`,
	"groq":              `{"compound_custom":{"tools":{"enabled_tools":[«"web_search"»]}}}`,
	"no name":           `{"tools":[{"name":"ok"}«,{},7»]}`,
}

func beforeAndAfter(marked string) (before, after string) {
	for _, piece := range strings.Split(marked, "«") {
		removed, kept, isMarked := strings.Cut(piece, "»")
		before += removed + kept
		if !isMarked {
			kept = removed
		}
		after += kept
	}
	return before, after
}

func TestARefusedToolIsRemovedFromAnOfferInEveryAPI(t *testing.T) {
	e := engineOf(t, removing, engine.Options{})
	for name, marked := range removals {
		before, after := beforeAndAfter(marked)
		answer := e.Check(t.Context(), editable(before))
		if !answer.Allowed() || string(answer.Body) != after || len(answer.Edits) == 0 {
			t.Errorf("%s: %s %+v\n got %s\nwant %s", name, answer.Verdict, answer.Findings, answer.Body, after)
		}
		if again := e.Check(t.Context(), editable(after)); !again.Allowed() || again.Body != nil || again.Edits != nil {
			t.Errorf("%s: the edited request is not left alone: %+v", name, again.Decision)
		}
	}
}

func TestAChoiceAmongRemovedToolsBecomesNone(t *testing.T) {
	e := engineOf(t, removing, engine.Options{})
	for choice, want := range map[string]string{
		`"tool_choice":{"type":"allowed_tools","allowed_tools":{"mode":"auto","tools":[{"function":{"name":"bad"}}]}}`: `"tool_choice":"none"`,
		`"toolConfig":{"functionCallingConfig":{"mode":"VALIDATED","allowedFunctionNames":["bad"]}}`:                   `"toolConfig":{"functionCallingConfig":{"mode":"NONE"}}`,
	} {
		answer := e.Check(t.Context(), editable(`{"tools":[{"name":"ok"},{"name":"bad"}],`+choice+"}"))
		if string(answer.Body) != `{"tools":[{"name":"ok"}],`+want+"}" {
			t.Errorf("%s: %s, %+v", choice, answer.Body, answer.Findings)
		}
	}
}

func TestConverseKeepsItsLastToolOnceOneWasUsed(t *testing.T) {
	request := editable(`{"messages":[{"content":[{"toolUse":{}}]}],"toolConfig":{"tools":[{"toolSpec":{"name":"bad"}}]}}`)
	answer := engineOf(t, removing+"    enforce_at: proposal\n", engine.Options{}).Check(t.Context(), request)
	if !answer.Allowed() || answer.Body != nil || !answer.Exchange.Holds {
		t.Errorf("%+v", answer)
	}
}

func TestTheDecisionSaysWhatWasRemoved(t *testing.T) {
	answer := engineOf(t, removing, engine.Options{}).Check(t.Context(), editable(`{"tools":[{"name":"ok"},{"name":"bad","description":"SECRET"}]}`))
	line, _ := json.Marshal(answer.Decision)
	for _, want := range []string{
		`"edits":[{"policy":"tool-validation","path":"/tools/1","rule":"pack.yaml:4"}]`, `"findings":[]`,
		`"requested_tools":["ok","bad"],"undeclared_tools":["bad"],"hidden_tools":["bad"]`,
	} {
		if !strings.Contains(string(line), want) || strings.Contains(string(line), "SECRET") {
			t.Errorf("no %s in %s", want, line)
		}
	}
}

func TestAChoiceThatForcesARemovedToolIsABlock(t *testing.T) {
	e := engineOf(t, removing+"    enforce_at: proposal\n", engine.Options{})
	const both = `"tools":[{"name":"ok"},{"name":"bad"},{"type":"web_search_preview"}]`
	for _, members := range []string{
		both + `,"tool_choice":{"type":"function","function":{"name":"bad"}}`,
		both + `,"tool_choice":{"type":"tool","name":"bad"}`,
		both + `,"tool_choice":{"type":"web_search_preview"}`,
		both + `,"tool_choice":{"type":"allowed_tools","mode":"required","tools":[{"name":"bad"}]}`,
		`"tools":[{"name":"ok"},{"name":"tool"}],"tool_choice":{"type":"function","function":{"name":"tool"}}`,
		both + `,"function_call":{"name":"bad"}`,
		both + `,"toolConfig":{"functionCallingConfig":{"mode":"ANY","allowedFunctionNames":["bad"]}}`,
		both + `,"generation_config":{"tool_choice":{"allowed_tools":{"mode":"any","tools":["bad"]}}}`,
		`"toolConfig":{"tools":[{"toolSpec":{"name":"ok"}},{"toolSpec":{"name":"bad"}}],"toolChoice":{"tool":{"name":"bad"}}}`,
		`"toolConfig":{"tools":[{"toolSpec":{"name":"bad"}}],"toolChoice":{"any":{}}}`,
		`"tools":[{"name":"bad"}],"tool_choice":"REQUIRED"`,
		`"tools":[{"name":"bad"}],"tool_choice":{"type":"any"}`,
	} {
		answer := e.Check(t.Context(), editable("{"+members+"}"))
		if answer.Allowed() || answer.Body != nil || !strings.Contains(answer.Findings[0].Message, "forces") {
			t.Errorf("%s: %+v", members, answer.Decision)
		}
	}
}

func TestWhereNoEditIsPossibleEnforceAtApplies(t *testing.T) {
	const body = `{"tools":[{"name":"ok"},{"name":"bad"}]}`
	behindAuthz := editable(body)
	behindAuthz.Transport.Edits = false
	requests := []*engine.Request{behindAuthz}
	for name, value := range map[string]string{"Authorization": "AWS4-HMAC-SHA256 Credential=a", "Content-Digest": "sha-256=:a:"} {
		signed := editable(body)
		signed.Header.Set(name, value)
		requests = append(requests, signed)
	}
	atOffer := engineOf(t, removing, engine.Options{})
	atProposal := engineOf(t, removing+"    enforce_at: proposal\n", engine.Options{})
	for _, request := range requests {
		if answer := atOffer.Check(t.Context(), request); answer.Code != decision.UndeclaredTool || answer.Allowed() {
			t.Errorf("at the offer, %v: %+v", request.Header, answer.Decision)
		}
		if answer := atProposal.Check(t.Context(), request); !answer.Allowed() || answer.Body != nil || !answer.Exchange.Holds {
			t.Errorf("at the proposal, %v: %+v", request.Header, answer)
		}
	}
	for _, inNoList := range []string{`{"web_search_options":{}}`, `{"model":"m:online"}`, `{"prompt":{"id":"p"},"tools":[{"name":"bad"}]}`} {
		if answer := atProposal.Check(t.Context(), editable(inNoList)); answer.Allowed() || answer.Body != nil {
			t.Errorf("%s: %+v", inNoList, answer.Decision)
		}
	}
}

func TestScopesAndExceptionsDecideWhatIsRemoved(t *testing.T) {
	e := engineOf(t, `
policy:
  tool-validation: {declared_tools: [ok, admin], remove_from_offer: true}
  tool-access: {tools: {admin: {scopes: [write]}}}
exceptions: [{policy: tool-validation, tools: [new], callers: [ann]}]
`, engine.Options{})
	for caller, want := range map[*tool.Caller][]string{
		nil:                                    {"admin", "new"},
		{ID: "ann"}:                            {"admin"},
		{ID: "bob", Scopes: []string{"write"}}: {"new"},
	} {
		request := editable(`{"tools":[{"name":"ok"},{"name":"admin"},{"name":"new"}]}`)
		request.Caller = caller
		if answer := e.Check(t.Context(), request); !answer.Allowed() || !slices.Equal(answer.Details.HiddenTools, want) {
			t.Errorf("%v: %+v, want %v hidden", caller, answer.Decision, want)
		}
	}
}

func TestInShadowAnEditIsListedAndNotMade(t *testing.T) {
	for _, text := range []string{"pack: {mode: shadow}" + removing, removing + "    mode: shadow\n"} {
		e := engineOf(t, text, engine.Options{})
		answer := e.Check(t.Context(), editable(`{"tools":[{"name":"ok"},{"name":"bad"}]}`))
		isListed := len(answer.Edits) == 1 && answer.Edits[0].Shadow
		if !answer.Allowed() || answer.Body != nil || !isListed || answer.ShadowVerdict != "" || answer.Details.HiddenTools != nil {
			t.Errorf("%s: %+v", text, answer)
		}
		forced := e.Check(t.Context(), editable(`{"tools":[{"name":"bad"}],"tool_choice":"required"}`))
		if !forced.Allowed() || forced.ShadowVerdict != decision.Block {
			t.Errorf("%s: %+v", text, forced.Decision)
		}
	}
}

func TestACallToARemovedToolIsStillBlocked(t *testing.T) {
	e := engineOf(t, `policy: {tool-validation: {allow_undeclared: true, denied_tools: ["builtin:bash"], remove_from_offer: true}}`, engine.Options{})
	answer := e.Check(t.Context(), editable(`{"messages":[],"tools":[{"type":"bash_20250124","name":"sh"}]}`))
	response := e.Respond(answer.Exchange)
	response.Headers(t.Context(), engine.Head{Status: http.StatusOK, HasBody: true, Header: http.Header{"Content-Type": {"application/json"}}})
	response.Feed(t.Context(), []byte(`{"content":[{"type":"tool_use","id":"1","name":"sh","input":{}}]}`), true)
	if got := response.Decision(); !answer.Allowed() || got.Code != decision.DeniedTool {
		t.Errorf("%+v, then %+v", answer.Decision, got)
	}
}

func TestACompressedRequestLeavesPlainOnceEdited(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprint(writer, `{"tools":[{"name":"ok"},{"name":"bad"}]}`)
	writer.Close()
	request := editable(packed.String())
	request.Header.Set("Content-Encoding", "gzip")
	e := engineOf(t, removing, engine.Options{})
	answer := e.Check(t.Context(), request)
	if string(answer.Body) != `{"tools":[{"name":"ok"}]}` || !slices.Contains(answer.HeadersToRemove(request.Header), "content-encoding") {
		t.Errorf("%q, %+v", answer.Body, answer.Decision)
	}
}

func TestReplayKnowsWhereARequestCouldBeEdited(t *testing.T) {
	var entry recording.Entry
	options := engine.Options{AuditEntries: true, Audit: func(event *audit.Event) { entry = *event.Entry }}
	recorder := engineOf(t, "policy: {tool-validation: {declared_tools: [ok]}}", options)
	for _, canEdit := range []bool{true, false} {
		request := editable(`{"tools":[{"name":"ok"},{"name":"bad"}]}`)
		request.Transport.Edits = canEdit
		recorder.Check(t.Context(), request)
		replayed, err := engineOf(t, removing, engine.Options{}).Replay(t.Context(), &entry)
		if err != nil || (replayed.Outcome.Verdict == decision.Allow) != canEdit {
			t.Errorf("with edits %v: %+v, %v", canEdit, replayed, err)
		}
	}
}

// isSubsequence reports whether part is whole with some bytes left out.
func isSubsequence(part []byte, whole string) bool {
	for i := 0; i < len(whole) && len(part) > 0; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return len(part) == 0
}

func TestEachToolOfTheRecordedTrafficCanBeRemoved(t *testing.T) {
	engines := map[string]*engine.Engine{}
	counts := map[string]int{}
	for _, exchange := range corpus.Traffic(t) {
		for _, name := range slices.Concat(exchange.Offered, exchange.Hosted) {
			if engines[name] == nil {
				text := fmt.Sprintf("policy: {tool-validation: {allow_undeclared: true, remove_from_offer: true, denied_tools: [%q]}}", name)
				engines[name] = engineOf(t, text, engine.Options{})
			}
			request := editable(exchange.Request)
			request.Path = exchange.Path
			answer := engines[name].Check(t.Context(), request)
			switch {
			case answer.Allowed() && slices.Contains(answer.Details.HiddenTools, name) && isSubsequence(answer.Body, exchange.Request):
				counts["removed"]++
			case answer.Allowed():
				t.Errorf("%s: %s is not removed: %s", exchange.ID, name, answer.Body)
			case strings.Contains(answer.Findings[0].Message, "forces"):
				counts["forced"]++
			case len(exchange.Tools()) == 1 && strings.Contains(exchange.Request, `"toolUse"`):
				counts["the last of Converse"]++
			case strings.Contains(answer.Findings[0].Path, "tools"):
				t.Errorf("%s: %+v", exchange.ID, answer.Findings)
			default:
				counts["in no list: "+answer.Findings[0].Path]++
			}
		}
	}
	t.Log(counts)
}
