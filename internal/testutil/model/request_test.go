package model_test

import (
	"slices"
	"strings"
)

const (
	host      = "agents.example.org"
	issuerURL = "https://id.example.org"
	server    = "https://tools.example.org/a"
)

var (
	functions = []string{"sql", "send", "docs_read", "docs_delete", "Docs_read", "docs_search", "sql2", "builtin"}
	// vendorTools is what each API can offer besides functions.
	vendorTools = map[string][]string{
		"chat":      {"builtin:web_search"},
		"responses": {"builtin:web_search", "mcp:" + server, "stored:prompt"},
		"anthropic": {"builtin:web_search", "mcp:" + server},
		"gemini":    {"builtin:google_search", "stored:cached_content"},
		"bedrock":   {"builtin:nova_grounding"},
	}
	apis    = []string{"chat", "responses", "anthropic", "gemini", "bedrock", "mcp", "batch", "rest", "call", "none"}
	callers = []caller{{}, {id: "ann", scope: "read"}, {id: "bob", scope: "write"}, {id: "cy", scope: "read", group: "editors"}}
	forger  = caller{id: "ann", scope: "write", forged: true}

	unreadable = map[string]string{
		"malformed_body": `{"tools":[]} {}`, "ambiguous_body": `{"tools":[],"tools":[]}`,
		"unsupported_body": "plain text", "too_large": strings.Repeat("[", 300) + strings.Repeat("]", 300),
	}
)

type caller struct {
	id, scope, group string
	forged           bool
}

type call struct {
	tool, query, note, to string
	rows                  int
}

// A request offers tools or makes calls.
type request struct {
	api       string
	caller    caller
	otherHost bool
	fault     string // the body is replaced by one that earns this code
	prompt    string
	offered   []string
	calls     []call
}

func (r request) tools() []string {
	names := slices.Clone(r.offered)
	for _, c := range r.calls {
		names = append(names, c.tool)
	}
	return names
}

// otherNames are the type and the name under which wire writes a vendor's tool.
func (r request) otherNames(name string) []string {
	switch r.api + " " + name {
	case "responses builtin:web_search":
		return []string{"web_search", "web_search_preview"}
	case "anthropic builtin:web_search":
		return []string{"web_search", "web_search_20250305"}
	case "anthropic mcp:" + server:
		return []string{"s"}
	}
	return nil
}

func (d dice) request() request {
	r := request{api: pick(d, apis...), caller: either(d.oneIn(30), forger, pick(d, callers...)), otherHost: d.oneIn(50)}
	if d.oneIn(15) {
		r.fault = pick(d, "malformed_body", "ambiguous_body", "unsupported_body", "too_large")
	}
	switch own, isLLM := vendorTools[r.api]; {
	case isLLM:
		r.prompt = d.text()
		r.offered = append(some(d, functions, d.IntN(3)), some(d, own, d.IntN(2))...)
	case r.api == "batch":
		r.calls = []call{d.call(), d.call()}
	default:
		r.calls = []call{d.call()}
	}
	if r.api == "rest" { // a path's letter case is read by the names that the pack writes, which the model leaves out
		r.calls[0].tool = strings.ToLower(r.calls[0].tool)
	}
	return r
}

func (d dice) call() call {
	return call{
		tool: pick(d, functions...), query: either(d.oneIn(8), "", d.text()), note: d.text(), rows: pick(d, 0, 0, 1, maxRows, maxRows+1),
		to: pick(d, "a@example.org", "a@EXAMPLE.org", "a@example.org.test"),
	}
}

func (d dice) text() string {
	return "a \"😀\"\n" + either(d.oneIn(4), pick(d, words...), "drop") + "."
}

func (c call) arguments() object {
	return object{"query": only(c.query != "", c.query), "rows": c.rows, "to": list{c.to}, "more": object{"notes": list{c.note}}}
}

func (c call) named() object { return object{"name": c.tool, "arguments": c.arguments()} }

func (c call) rpc(id int) object {
	return object{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": c.named()}
}

// wire is the request as its API has it.
func (r request) wire() (path string, body any) {
	has := func(name string) bool { return slices.Contains(r.offered, name) }
	tools := func(function func(name string) any, own ...any) list {
		plain := slices.DeleteFunc(slices.Clone(r.offered), func(name string) bool { return prefixOf(name) != "" })
		return append(each(plain, function), slices.DeleteFunc(own, func(tool any) bool { return tool == nil })...)
	}
	search := has("builtin:web_search")
	remote := has("mcp:" + server)
	messages := list{object{"role": "user", "content": r.prompt}}
	switch r.api {
	case "chat":
		return "/v1/chat/completions", object{"messages": messages, "web_search_options": only(search, object{}),
			"tools": tools(func(name string) any { return object{"type": "function", "function": object{"name": name}} })}
	case "responses":
		return "/v1/responses", object{"input": r.prompt, "prompt": only(has("stored:prompt"), object{"id": "p"}),
			"tools": tools(func(name string) any { return object{"type": "function", "name": name} },
				only(search, object{"type": "web_search_preview"}), only(remote, object{"type": "mcp", "server_url": server}))}
	case "anthropic":
		return "/v1/messages", object{"messages": messages, "mcp_servers": only(remote, list{object{"type": "url", "url": server, "name": "s"}}),
			"tools": tools(func(name string) any { return object{"name": name, "input_schema": object{}} },
				only(search, object{"type": "web_search_20250305", "name": "web_search"}))}
	case "gemini":
		return "/v1beta/models/m:generateContent", object{"contents": list{object{"parts": list{object{"text": r.prompt}}}},
			"cachedContent": only(has("stored:cached_content"), "cachedContents/c"),
			"tools": tools(func(name string) any { return object{"functionDeclarations": list{object{"name": name}}} },
				only(has("builtin:google_search"), object{"googleSearch": object{}}))}
	case "bedrock":
		return "/model/m/converse", object{"messages": messages, "toolConfig": object{
			"tools": tools(func(name string) any { return object{"toolSpec": object{"name": name}} },
				only(has("builtin:nova_grounding"), object{"systemTool": object{"name": "nova_grounding"}}))}}
	case "mcp":
		return "/mcp", r.calls[0].rpc(1)
	case "batch":
		return "/mcp", list{r.calls[0].rpc(1), r.calls[1].rpc(2)}
	case "rest":
		return "/tools/" + r.calls[0].tool, r.calls[0].arguments()
	case "call":
		return "/run", r.calls[0].named()
	default:
		return "/raw/1", r.calls[0].named()
	}
}
