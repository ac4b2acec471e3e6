package policy_test

import (
	"fmt"
	"strings"
	"testing"
)

const onlyNames = "policy: {tool-validation: {declared_tools: [sql]}}"

// looseValues are not strict JSON, or not for every parser, and real servers send them.
var looseValues = map[string]string{
	"NaN":            `NaN`,
	"infinities":     `[Infinity,-Infinity]`,
	"nested lists":   `[[{"a":{"b":{"c":{"d":[NaN,{"logprob":-Infinity}]}}}}]]`,
	"lone surrogate": `{"token":"\ud83d"}`,
	"invalid UTF-8":  "{\"token\":\"a\xe4\xb8\",\"top_logprobs\":[{\"b\xff\":-1}]}",
	"repeated keys":  `{"top_logprobs":[{"The":-1,"the":-2,"the":-3,"type":-4,"Type":-5}]}`,
	"deep":           strings.Repeat("[", 900) + strings.Repeat("]", 900),
}

// beside gives an object one more member.
func beside(value, object string) string { return `{"extra":` + value + `,` + object[1:] }

func TestLooseJSONWithoutACallPasses(t *testing.T) {
	for name, value := range looseValues {
		t.Run(name, func(t *testing.T) {
			chat := `{"choices":[{"logprobs":` + value + `,"message":{"content":"hi","tool_calls":[]}}]}`
			for _, pack := range []string{onlyNames, noDropping} {
				engine := engineFor(t, pack)
				answered(`{"query":"a"}`, typeJSON, `{"results":[{"score":`+value+`}]}`).at("/v1/rerank").cutEveryWay(t, engine, "allow")
				answered(offer("sql"), typeJSON, chat).cutEveryWay(t, engine, "allow")
				answered(offer("sql"), typeSSE, sse(beside(value, chatText), "[DONE]")).cutEveryWay(t, engine, "allow")
			}
		})
	}
}

func TestACallBesideLooseJSONIsJudged(t *testing.T) {
	for name, value := range looseValues {
		t.Run(name, func(t *testing.T) {
			ways := func(tool, verb string) [][2]string {
				head := `{"q":"` + verb[:2]
				tail := verb[2:] + ` it"}`
				start := `{"contentBlockStart":{"contentBlockIndex":0,"start":{"toolUse":{"name":"` + tool + `"}}}}`
				piece := fmt.Sprintf(`{"contentBlockDelta":{"contentBlockIndex":0,"delta":{"toolUse":{"input":%q}}}}`, head+tail)
				return [][2]string{
					{typeJSON, beside(value, chatWhole(tool, head+tail))},
					{typeJSON, `{"choices":[[` + beside(value, `{"message":{"tool_calls":[{"name":"`+tool+`","parameters":`+head+tail+`}]}}`) + `]]}`},
					{typeJSON, beside(value, geminiCall(`{"name":"`+tool+`","args":`+head+tail+`}`))},
					{typeSSE, sse(chatPiece(0, "0", "a", tool, head), beside(value, chatPiece(0, "0", "", "", tail)), chatEnd(0))},
					{typeSSE, sse(beside(value, blockStart(0, tool, "{}")), blockPiece(0, head), beside(value, blockPiece(0, tail)), blockStop(0))},
					{awsStreamType, awsFrames(asChunk, "", beside(value, start), "", beside(value, piece))},
				}
			}
			for _, c := range []struct{ pack, tool, verb, want string }{
				{onlyNames, "sql", "DROP", "allow"},
				{onlyNames, "shell", "READ", "undeclared_tool"},
				{noDropping, "sql", "READ", "allow"},
				{noDropping, "sql", "DROP", "blocked_pattern"},
				{explaining, "shell", "READ", "denied_tool"},
			} {
				for _, way := range ways(c.tool, c.verb) {
					answered(offer("sql"), way[0], way[1]).cutEveryWay(t, engineFor(t, c.pack), c.want)
				}
			}
		})
	}
}

func TestABlockedCallBesideNaNIsExplained(t *testing.T) {
	got := answered(offer("sql"), typeJSON, beside("NaN", chatWhole("shell", "{}"))).cutEveryWay(t, engineFor(t, explaining), "denied_tool")
	if !strings.Contains(got.body, `"content":"Blocked`) {
		t.Errorf("got %s", got.body)
	}
}

func TestLooseJSONHidesNoCall(t *testing.T) {
	piece := func(name, text string) string { return chatPiece(0, "0", "", name, text) }
	for name, c := range map[string]struct{ body, want string }{
		"a piece that strict clients skip": {sse(piece("sql", `{"q":"DR`), beside("NaN", piece("", "x")), piece("", `OP it"}`)), "blocked_pattern"},
		"a name that strict clients skip":  {sse(piece("sh", ""), beside("NaN", piece("x", "")), piece("ell", "{}")), "unreadable_response"},
		"a stray byte in a key":            {strings.Replace(chatWhole("shell", "{}"), "tool_calls", "tool_\xffcalls", 1), "unreadable_response"},
		"a stray byte in a type":           {"{\"content\":[{\"type\":\"tool_\xffuse\",\"name\":\"shell\"}]}", "unreadable_response"},
		"a stray byte in a name":           {strings.Replace(chatWhole("shell", "{}"), "shell", "sh\xffell", 1), "unreadable_response"},
		"a stray byte in the arguments":    {strings.Replace(chatWhole("sql", `{"q":"DROP it"}`), "DROP", "DR\xffOP", 1), "invalid_arguments"},
		"a key twice":                      {`{"n":NaN,"choices":[],` + chatWhole("shell", "{}")[1:], "unreadable_response"},
		"another word":                     {beside("nan", chatWhole("shell", "{}")), "unreadable_response"},
	} {
		t.Run(name, func(t *testing.T) {
			answered(offer("sql"), "", c.body).cutEveryWay(t, engineFor(t, noDropping), c.want)
		})
	}
}

func TestLooseArgumentsPassUnlessARuleReadsThem(t *testing.T) {
	readers := []string{
		noDropping,
		"policy: {tool-security: {rules: [{tools: [sql], fields: [a], pattern: x}]}}",
		"policy: {tool-validation: {declared_tools: [sql], schemas: {sql: {type: object}}}}",
	}
	for arguments, refusal := range map[string]string{
		`{"a":1,"a":1}`:                     "unreadable_response",
		`{"b":[{"a":1,"a":2}]}`:             "unreadable_response",
		`{"a":1e99999}`:                     "unreadable_response",
		`{"a":` + looseValues["deep"] + `}`: "unreadable_response",
		`{"a":NaN}`:                         "invalid_arguments",
		`{"a":-Infinity}`:                   "invalid_arguments",
	} {
		for _, way := range [][2]string{
			{typeJSON, chatWhole("sql", arguments)},
			{typeJSON, geminiCall(`{"name":"sql","args":` + arguments + `}`)},
			{typeJSON, `{"content":[{"type":"tool_use","name":"sql","input":` + arguments + `}]}`},
			{typeSSE, sse(chatPiece(0, "0", "a", "sql", arguments[:3]), chatPiece(0, "0", "", "", arguments[3:]), chatEnd(0))},
		} {
			x := answered(offer("sql"), way[0], way[1])
			x.cutEveryWay(t, engineFor(t, onlyNames), "allow")
			for _, pack := range readers {
				x.cutEveryWay(t, engineFor(t, pack), refusal)
			}
			x.body = strings.Replace(x.body, `"sql"`, `"shell"`, 1)
			x.cutEveryWay(t, engineFor(t, onlyNames), "undeclared_tool")
		}
	}
}
