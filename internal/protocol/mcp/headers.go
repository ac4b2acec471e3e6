package mcp

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Some headers repeat a part of the body. They are held to it, because a proxy
// may route by the one while the server runs the other.

// nameKeys give, for each method that has an Mcp-Name, the parameter that it repeats.
var nameKeys = map[string]string{
	MethodCall:      "name",
	MethodGetPrompt: "name",
	MethodRead:      "uri",
	"tasks/get":     "taskId",
	"tasks/update":  "taskId",
	"tasks/cancel":  "taskId",
	"tasks/result":  "taskId",
}

// checkHeaders runs once the whole body is read, so that each request of a batch gets its answer.
func checkHeaders(r *wire.RequestReader) {
	requests := r.Found.Client.Requests
	for _, method := range r.Source.Header["Mcp-Method"] {
		agrees := len(requests) > 0 || method != MethodCall
		for _, request := range requests {
			agrees = agrees && request.Method == method
		}
		if len(requests) == 0 {
			addHeaderItem(r, method)
		}
		if !agrees {
			r.Fail(mismatch("the Mcp-Method header is not the body's method"))
		}
	}
	for _, header := range r.Source.Header["Mcp-Name"] {
		checkName(r, header)
	}
}

func checkName(r *wire.RequestReader, header string) {
	name, isDecoded := headerValue(header)
	for i := range r.Found.Calls {
		if !isDecoded || name != r.Found.Calls[i].Name {
			r.Fail(mismatch("the Mcp-Name header is not the tool that the body calls"))
		}
	}
	for _, message := range r.Found.Body.Objects() {
		method := r.Get(message, "method").Text()
		key, hasName := nameKeys[cmp.Or(judgedMethod(method), method)]
		if !hasName {
			continue
		}
		inBody := r.Get(r.Get(message, "params"), key).Text()
		if !isDecoded || name != inBody {
			r.Fail(mismatch("the Mcp-Name header is not the body's params." + key))
		}
	}
}

func mismatch(what string) error {
	return tool.Errorf(decision.AmbiguousBody, "%s; %w", what, wire.ErrHeaderMismatch)
}

// headerParams are for the rules, since only a tool's schema says which argument each repeats.
func headerParams(header http.Header) []tool.HeaderParam {
	var params []tool.HeaderParam
	for name, values := range header {
		if !strings.HasPrefix(name, "Mcp-Param-") {
			continue
		}
		for _, value := range values {
			text, ok := headerValue(value)
			params = append(params, tool.HeaderParam{Name: name, Value: text, Broken: !ok})
		}
	}
	return params
}

// headerValue decodes the value of an Mcp-Name or Mcp-Param-* header.
func headerValue(header string) (text string, ok bool) {
	encoded, opens := strings.CutPrefix(header, "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if !opens || !closes {
		return header, true
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err == nil
}
