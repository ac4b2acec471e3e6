package mcp

import (
	"cmp"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// maxOperations keeps one batch from filling the queue of spans.
const maxOperations = 16

// Operations describes the first messages of a request, for their spans. refusal
// is the body of toolgate's own answer, if it gave one. The texts may point into the request.
func Operations(request *wire.Request, header http.Header, refusal string) []tool.Operation {
	if len(request.Client.Requests) == 0 {
		return nil
	}
	answers, _ := strictjson.ParseString(refusal) // anything else answers no message
	var operations []tool.Operation
	for _, message := range request.Body.Objects() {
		operation := readOperation(message)
		if operation.Method == "" {
			continue
		}
		operation.Session = request.Session
		operation.Version = cmp.Or(operation.Version, header.Get("Mcp-Protocol-Version"))
		answer := answerTo(wire.At(message, "id"), answers)
		operation.ErrorCode = wire.At(answer, "error", "code").Raw
		operation.ToolError = wire.At(answer, "result", "isError").Raw == "true"
		operations = append(operations, operation)
		if len(operations) == maxOperations {
			break
		}
	}
	return operations
}

func readOperation(message wire.Value) tool.Operation {
	method := wire.At(message, "method").Text()
	params := wire.At(message, "params")
	meta := wire.At(params, "_meta")
	operation := tool.Operation{
		Method:  cmp.Or(judgedMethod(method), method),
		ID:      idText(wire.At(message, "id")),
		Parent:  wire.At(meta, "traceparent").Text(),
		State:   wire.At(meta, "tracestate").Text(),
		Version: wire.At(meta, "io.modelcontextprotocol/protocolVersion").Text(),
	}
	switch operation.Method {
	case MethodCall:
		operation.Tool = wire.At(params, "name").Text()
	case MethodGetPrompt:
		operation.Prompt = wire.At(params, "name").Text()
	case MethodRead, methodSubscribe, "resources/unsubscribe":
		operation.Resource = resourceName(wire.At(params, "uri").Text())
	case "initialize":
		operation.Version = wire.At(params, "protocolVersion").Text()
	}
	return operation
}

// idText is empty for an id that is neither a string nor a number, and so could hold anything.
func idText(id wire.Value) string {
	switch {
	case id.IsString():
		return id.Text()
	case !id.Present(), id.IsObject(), id.IsArray():
		return ""
	default:
		return id.Raw
	}
}

// resourceName is a URI without the parts that may be content or a key, which on the web include the path.
func resourceName(uri string) string {
	scheme, _, _ := strings.Cut(uri, ":")
	switch strings.ToLower(strings.TrimSpace(scheme)) {
	case "data":
		return "data:"
	case "http", "https":
		return strings.TrimPrefix(tool.WithoutPath(tool.MCPPrefix+uri), tool.MCPPrefix)
	default:
		item := tool.Item{Kind: tool.KindResource, Name: uri}
		return item.WithoutSecrets()
	}
}

func answerTo(id, answers wire.Value) wire.Value {
	for _, answer := range answers.Objects() {
		if wire.At(answer, "id").Raw == id.Raw {
			return answer
		}
	}
	return wire.Value{}
}
