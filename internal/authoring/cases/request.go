package cases

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

const anonymous = "anonymous"

// A sentRequest is a step's request with all that it inherits.
type sentRequest struct {
	step *step
	settings
	round int // of times, or 0
}

func (s *sentRequest) request(packName string) (engine.Request, error) {
	request := engine.Request{Method: strings.ToUpper(s.Method.Value), Host: s.Host.Value, Header: http.Header{}}
	request.Transport.Edits = true
	request.Transport.OwnTools = s.OwnTools.Value
	if !s.Host.IsSet() {
		request.Pack = packName
	}
	for _, header := range s.Headers.Value {
		request.Header.Add(header.Key.Value, header.Value)
	}
	path, body, err := s.content()
	if err != nil {
		return request, err
	}
	request.Path = cmp.Or(s.Path.Value, path)
	request.Body = body
	if s.step.action == "call" {
		request.Path = strings.ReplaceAll(request.Path, "{tool}", url.PathEscape(s.step.Call.Value))
		if s.Route.Value == "dispatch" {
			request.Transport.Dispatch = true
		}
	}
	request.Caller, err = s.caller()
	return request, err
}

func (s *sentRequest) caller() (*tool.Caller, error) {
	who := s.Caller.Value
	if !s.Caller.IsSet() || who.ID == anonymous {
		return nil, nil
	}
	given := &tool.Caller{ID: cmp.Or(who.ID, "someone"), Scopes: who.Scopes, Groups: who.Groups}
	if !who.Claims.IsSet() {
		return given, nil
	}
	claims := json.NewDecoder(bytes.NewReader(who.Claims.Value.JSON()))
	claims.UseNumber() // as a token's are read
	err := claims.Decode(&given.Claims)
	return given, err
}

// content returns the body, and the path that it usually goes to.
func (s *sentRequest) content() (path string, body []byte, err error) {
	if s.converses() {
		return "/v1/messages", s.conversationBody(), nil
	}
	step := s.step
	switch step.action {
	case "offer", "propose":
		offered := listOf(step.Offer.Value, offeredTool)
		if step.Propose.IsSet() {
			offered = offeredTool(step.Propose.Value)
		}
		return "/v1/responses", fmt.Appendf(nil, `{"input":%s,"tools":[%s]}`, strictjson.Quote(step.Prompt), offered), nil
	case "list":
		return "/mcp", []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), nil
	case "read":
		return "/mcp", itemRequest(mcp.MethodRead, "uri", step.Read.Value), nil
	case "get_prompt":
		return "/mcp", itemRequest(mcp.MethodGetPrompt, "name", step.GetPrompt.Value), nil
	case "list_resources", "list_templates", "list_prompts":
		return "/mcp", fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q}`, itemLists[step.action].Method), nil
	case "call":
		return s.call()
	default:
		return "/", step.requestBody, nil
	}
}

func (s *sentRequest) call() (path string, body []byte, err error) {
	call := fmt.Appendf(nil, `{"name":%s,"arguments":%s}`, strictjson.Quote(s.step.Call.Value), s.arguments())
	route := s.Route.Or("mcp")
	switch {
	case route == "mcp":
		return "/mcp", fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%s}`, call), nil
	case route == "dispatch":
		return "/v1/calls", call, nil
	case !s.Path.IsSet():
		return "", nil, errors.New("route: " + route + " needs a path, which is one of the pack's routes")
	case route == "rest":
		return "", []byte(s.arguments()), nil
	default:
		return "", call, nil
	}
}

func (s *sentRequest) arguments() string {
	if !s.step.Arguments.IsSet() {
		return "{}"
	}
	arguments := string(s.step.Arguments.Value.JSON())
	if s.round > 0 { // valid JSON has these characters only inside a string
		return strings.ReplaceAll(arguments, "{n}", strconv.Itoa(s.round))
	}
	return arguments
}

func offeredTool(name string) string {
	if kind, found := strings.CutPrefix(name, "builtin:"); found {
		return `{"type":` + strictjson.Quote(kind) + `}`
	}
	if address, found := strings.CutPrefix(name, "mcp:"); found {
		return `{"type":"mcp","server_url":` + strictjson.Quote(address) + `}`
	}
	return `{"type":"function","name":` + strictjson.Quote(name) + `}`
}

// listOf joins definitions, and makes one up for each entry that is only a name.
func listOf(tools []packfile.Node, define func(name string) string) string {
	entries := make([]string, len(tools))
	for i, entry := range tools {
		if name, isText := entry.Text(); isText {
			entries[i] = define(name)
		} else {
			entries[i] = string(entry.JSON())
		}
	}
	return strings.Join(entries, ",")
}
