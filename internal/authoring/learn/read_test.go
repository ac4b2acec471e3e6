package learn

import (
	"strings"
	"testing"
	"unicode/utf16"

	"toolgate.example/toolgate/internal/strictjson"
)

const (
	city     = `{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`
	function = `{"name":"weather","parameters":` + city + `}`
	listed   = `{"name":"weather","inputSchema":` + city + `}`
	answer   = `{"jsonrpc":"2.0","id":1,"result":{"tools":[` + listed + `]}}`
	chat     = `{"messages":[],"tools":[{"type":"function","function":` + function + `}]}`
	recorded = `{"toolgate_recording":1,"time":"2030-01-31T09:00:00Z","decision_id":"a",`
)

func TestEveryKindGivesOnePack(t *testing.T) {
	wide := "\xFF\xFE"
	for _, unit := range utf16.Encode([]rune(answer)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	want := learned(t, chat)
	g := enforce(t, want.pack)
	g.wants("", call("weather", `{"city":"Oslo"}`))
	g.wants("invalid_arguments", call("weather", `{}`))
	g.wants("undeclared_tool", call("shell", `{}`))
	for kind, file := range map[string]string{
		"functions": `{"functions":[` + function + `]}`,
		"namespace": `{"tools":[{"type":"namespace","name":"n","tools":[` + function + `]}]}`,
		"anthropic": `{"tools":[{"name":"weather","input_schema":` + city + `}]}`,
		"gemini":    `{"tools":{"function_declarations":[{"name":"weather","parametersJsonSchema":` + city + `}]}}`,
		"bedrock":   `{"toolConfig":{"tools":[{"toolSpec":{"name":"weather","inputSchema":{"json":` + city + `}}}]}}`,
		"batch":     `{"custom_id":"1","method":"POST","body":` + chat + `}`,
		"lines":     `{"messages":[]}` + "\r\n\r\n" + chat + "\n" + call("weather", "{}"),
		"envelope":  answer,
		"bare":      `{"tools":[` + listed + `]}`,
		"stream":    ": hello\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: " + strings.Replace(answer, ",", ",\r\ndata: ", 1) + "\r\n\r\n",
		"session":   `{"jsonrpc":"2.0","id":0,"result":{"capabilities":{}}}` + answer,
		"one":       listed,
		"several":   "[" + listed + "," + function + "]",
		"wrapped":   `{"source":"a server","tool":` + listed + `}`,
		"captured":  `{"path":"/v1/chat","request":` + strictjson.Quote(chat) + `}`,
		"marked":    "\xEF\xBB\xBF" + answer,
		"UTF-16":    wide,
		"offer":     recorded + `"stage":"offer","tools":[{"name":"weather","input_schema":` + city + `}],"outcome":{"verdict":"allow"}}` + "\n",
		"listing":   recorded + `"stage":"listing","tools":[{"name":"weather","definition":` + listed + `}],"outcome":{"verdict":"allow"}}` + "\n",
	} {
		if got := learned(t, file); got != want {
			t.Errorf("%s: got %v, want %v", kind, got, want)
		}
	}
}

func TestOtherFilesAreNamedWithTheReason(t *testing.T) {
	for file, want := range map[string]string{
		" \n":                           "file is empty",
		"policy: {}":                    "file is neither JSON nor",
		`{"name":"app","version":"1"}`:  "file:1: this object has no tools",
		`{"model":"m","choices":[]}`:    "file:1: this object has no tools",
		`["weather"]`:                   "item 1: this is not a JSON object",
		chat + "\n\n" + chat[:40]:       "file:3: the JSON that starts here is broken",
		chat + "\n" + `{"Tools":[]}`:    "file:2: toolgate would refuse this request as ambiguous_body",
		`{"id":1,"error":{"code":-1}}`:  "this is an error",
		`{"result":{"tools":["a"]}}`:    "not a list of definitions",
		"data: " + answer[:40] + "\n\n": "file: event 1:",
		chat + recorded + `"calls":[]}`: "line of a recording",
	} {
		err := New(func(string) {}).Read("file", strings.NewReader(file))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestWhatMayBeMissingIsSaid(t *testing.T) {
	mentions(t, learned(t, `{"messages":[]}`).warnings, "file offers, lists and calls no tool")
	mentions(t, learned(t, strings.Replace(chat, `:"function"`, `:"functions"`, 1)).warnings, `"builtin:functions" comes from a function`)
	page := `{"nextCursor":"2","tools":[` + listed + `]}`
	mentions(t, learned(t, page).warnings, "ends with a nextCursor")
	lacks(t, learned(t, page+answer).warnings, "nextCursor")
}

func TestRecording(t *testing.T) {
	line := func(name, verdict string) string {
		return recorded + `"stage":"call","calls":[{"name":"` + name + `","arguments":{"q":"private"}}],"outcome":{"verdict":"` + verdict + `"}}` + "\n"
	}
	got := learned(t, line("search", "block")+line("search", "allow")+line("shell", "block")+line("late", "allow")[:110])
	mentions(t, got.warnings, "cut", `"shell" was recorded only where toolgate refused it`)
	lacks(t, got.pack, "private", `"search" was`)
	g := enforce(t, got.pack)
	g.wants("", call("search", "{}"))
	g.wants("undeclared_tool", call("late", "{}"))
}
