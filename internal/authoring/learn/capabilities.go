package learn

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// capabilities are all that a client can declare, or none. Learning calls no
// tool, so it never has to make good on them.
//
//nolint:staticcheck // servers still list tools by the deprecated capabilities
func capabilities(isCapable bool) *mcp.ClientCapabilities {
	if !isCapable {
		return &mcp.ClientCapabilities{}
	}
	return &mcp.ClientCapabilities{
		RootsV2: &mcp.RootCapabilities{ListChanged: true},
		Sampling: &mcp.SamplingCapabilities{
			Context: &mcp.SamplingContextCapabilities{},
			Tools:   &mcp.SamplingToolsCapabilities{},
		},
		Elicitation: &mcp.ElicitationCapabilities{
			Form: &mcp.FormElicitationCapabilities{},
			URL:  &mcp.URLElicitationCapabilities{},
		},
		Extensions: map[string]any{
			"io.modelcontextprotocol/tasks": struct{}{},
			"io.modelcontextprotocol/ui":    map[string][]string{"mimeTypes": {"text/html;profile=mcp-app"}},
		},
	}
}

// tasksCapability is that of MCP 2025-11-25, for which the SDK has no field.
const tasksCapability = `{"list":{},"cancel":{},"requests":{"sampling":{"createMessage":{}},"elicitation":{"create":{}}}}`

// declareTasks adds tasksCapability to a request, if that is an initialize.
func declareTasks(request *http.Request) error {
	if request.Body == nil {
		return nil
	}
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	body = withTasks(body)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.ContentLength = int64(len(body))
	request.Body, err = request.GetBody()
	return err
}

// withTasks is [declareTasks] for the text of a message.
func withTasks(text []byte) []byte {
	message, _ := decode(string(text)) // what is not JSON has no method
	declared := at[object](message, "params", "capabilities")
	if at[string](message, "method") != "initialize" || declared == nil {
		return text
	}
	declared["tasks"] = json.RawMessage(tasksCapability)
	return []byte(compact(message))
}
