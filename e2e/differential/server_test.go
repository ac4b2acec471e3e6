package differential_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
)

// The structs of a server in Go. encoding/json fills them without regard to
// case, and merges a repeated key's object into the earlier one.
type (
	goRequest struct {
		Tools      []goTool `json:"tools"`
		Functions  []goTool `json:"functions"`
		MCPServers []goTool `json:"mcp_servers"`
		ToolConfig struct {
			Tools []goTool `json:"tools"`
		} `json:"toolConfig"`
		WebSearchOptions *struct{}   `json:"web_search_options"`
		Input            []goTool    `json:"input"`
		Messages         []goMessage `json:"messages"`
		Requests         []goRequest `json:"requests"`

		Method    string     `json:"method"`
		Params    *goRequest `json:"params"`
		Name      string     `json:"name"`
		Arguments any        `json:"arguments"`
	}
	goMessage struct {
		Content []struct {
			Type string `json:"type"`
			Tool struct {
				Definition *goTool `json:"definition"`
			} `json:"tool"`
		} `json:"content"`
	}
	goTool struct {
		Type          string    `json:"type"`
		Name          string    `json:"name"`
		URL           string    `json:"url"`
		ServerURL     string    `json:"server_url"`
		Function      *goTool   `json:"function"`
		Custom        *goTool   `json:"custom"`
		ToolSpec      *goTool   `json:"toolSpec"`
		Tools         []goTool  `json:"tools"`
		Camel         []goTool  `json:"functionDeclarations"`
		Snake         []goTool  `json:"function_declarations"`
		GoogleSearch  *struct{} `json:"googleSearch"`
		CodeExecution *struct{} `json:"codeExecution"`
	}
)

// decodeInGo is lenient, as many servers are: it reads the first value only,
// and keeps what it has where a field is of another type.
func decodeInGo(body []byte) (tree any) {
	var into any = &goRequest{}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		into = &[]goRequest{}
	}
	err := json.NewDecoder(bytes.NewReader(body)).Decode(into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err == nil || mistyped {
		_ = json.Unmarshal([]byte(encode(into)), &tree) // It was just encoded.
	}
	return tree
}

// at follows keys through decoded JSON, and through each element of a list.
func at(tree any, keys ...string) (found []any) {
	if list, isList := tree.([]any); isList {
		for _, element := range list {
			if _, nested := element.([]any); !nested {
				found = append(found, at(element, keys...)...)
			}
		}
		return found
	}
	if object, isObject := tree.(map[string]any); isObject && len(keys) > 0 {
		return at(object[keys[0]], keys[1:]...)
	}
	if tree == nil || len(keys) > 0 {
		return nil
	}
	return []any{tree}
}

func member(tree any, key string) any {
	object, _ := tree.(map[string]any)
	return object[key]
}

func text(tree any, key string) string {
	found, _ := member(tree, key).(string)
	return found
}

// A server holds what the vendors' and MCP's servers would take from a decoded body.
type server struct {
	offers []string
	calls  []call
}

func (s *server) request(body any) {
	if _, isObject := body.(map[string]any); !isObject {
		return
	}
	s.tools(at(body, "tools"))
	s.tools(at(body, "functions"))
	s.tools(at(member(member(body, "toolConfig"), "tools")))
	s.offer("mcp:", at(body, "mcp_servers"), "url")
	if member(body, "web_search_options") != nil {
		s.offers = append(s.offers, "builtin:web_search")
	}
	for _, item := range at(body, "input") {
		if kind := text(item, "type"); kind == "additional_tools" || kind == "tool_search_output" {
			s.tools(at(item, "tools"))
		}
	}
	for _, block := range at(body, "messages", "content") {
		if text(block, "type") == "tool_addition" {
			s.tools(at(member(member(block, "tool"), "definition")))
		}
	}
	for _, entry := range at(body, "requests") {
		s.request(member(entry, "params"))
	}
}

func (s *server) message(body any) {
	s.request(body)
	if params := member(body, "params"); text(body, "method") == "tools/call" && text(params, "name") != "" {
		s.calls = append(s.calls, call{text(params, "name"), encode(member(params, "arguments"))})
	}
	if arguments, isObject := member(body, "arguments").(map[string]any); isObject && text(body, "name") != "" {
		s.calls = append(s.calls, call{text(body, "name"), encode(arguments)})
	}
}

var version = regexp.MustCompile(`(_preview)?(_\d{8}|_\d{4}_\d\d_\d\d)?$`)

func (s *server) tools(entries []any) {
	for _, entry := range entries {
		switch kind := text(entry, "type"); kind {
		case "", "function", "FUNCTION", "custom": // OCI writes its type in capitals
			s.offer("", []any{entry}, "name")
		case "namespace":
			s.tools(at(entry, "tools"))
		case "mcp", "mcp_server", "mcp_toolset":
			s.offer("mcp:", []any{entry}, "server_url")
		default:
			s.offers = append(s.offers, "builtin:"+version.ReplaceAllString(kind, ""))
		}
		for _, key := range []string{"function", "custom", "toolSpec", "functionDeclarations", "function_declarations"} {
			s.offer("", at(entry, key), "name")
		}
		for key, name := range map[string]string{"googleSearch": "google_search", "codeExecution": "code_execution"} {
			if member(entry, key) != nil {
				s.offers = append(s.offers, "builtin:"+name)
			}
		}
	}
}

func (s *server) offer(prefix string, entries []any, key string) {
	for _, entry := range entries {
		if name := text(entry, key); name != "" {
			s.offers = append(s.offers, prefix+name)
		}
	}
}
