package bedrock

import (
	"encoding/base64"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Recognizes implements wire.RequestProtocol.
func (Protocol) Recognizes(path string, _ http.Header) bool { return strings.Contains(path, "/model/") }

// Vocabulary implements wire.RequestProtocol.
func (Protocol) Vocabulary() wire.Vocabulary {
	return wire.Vocabulary{
		Path: readStoredInPath,
		Fields: map[string]wire.FieldReader{
			"actionGroups":               readInlineAgent,
			"knowledgeBases":             readInlineAgent,
			"collaborators":              readInlineAgent,
			"collaboratorConfigurations": readInlineAgent,
			"actionGroupName":            readLoneActionGroup,
		},

		// The types are AgentCore's.
		FunctionTypes:   []string{"inline_function"},
		ServerTypes:     []string{"remote_mcp", "agentcore_gateway"},
		ServerAddresses: [][]string{{"gateway_arn"}, {"config", "remoteMcp", "url"}, {"config", "agentCoreGateway", "gatewayArn"}},
		ToolKeys:        map[string]wire.KeyReader{"toolSpec": readToolSpec, "systemTool": readSystemTool, "cachePoint": readCachePoint},
		SchemaPaths:     [][]string{{"inputSchema", "json"}, {"input_schema", "json"}},
		MarkerKeys:      []string{"cachePoint"},
		NeedsTool:       hasUsedTool,

		PromptKeys:   []string{"messages", "input"},
		AnsweredKeys: []string{"toolConfig", "tool_config", "additionalModelRequestFields", "input"},
		StoringPaths: []string{"agents", "sessions"},
	}
}

// ReadRequest reads Converse, Nova's InvokeModel, token counts and batch jobs.
func (Protocol) ReadRequest(r *wire.RequestReader, body wire.Value, at string) {
	if config, key := r.EitherKey(body, "toolConfig", "tool_config"); config.IsObject() {
		r.ToolsOf(config, at+"/"+key)
	}
	r.Wrapped(body, "additionalModelRequestFields", at)
	r.OfferStored(wire.StoredBatch, body, "inputDataConfig", at)

	input := r.Get(body, "input")
	if !input.IsObject() {
		return
	}
	r.Wrapped(input, "converse", at+"/input")
	if encoded := r.Dig(input, "invokeModel", "body"); encoded.Present() {
		readEncodedRequest(r, encoded, at+"/input/invokeModel/body")
	}
}

func readEncodedRequest(r *wire.RequestReader, encoded wire.Value, at string) {
	decoded, err := base64.StdEncoding.DecodeString(encoded.Text())
	if err != nil {
		r.Fail(tool.Errorf(decision.MalformedBody, "%s is not base64: %v", at, err))
		return
	}
	inner, err := strictjson.Parse(decoded)
	if err != nil {
		r.Fail(tool.Errorf(tool.CodeOf(wire.JSONError(err)), "in %s: %v", at, err))
		return
	}
	r.Inner(inner, at)
}

// readStoredInPath finds a managed prompt or agent, which Bedrock takes in the path.
func readStoredInPath(r *wire.RequestReader, path string) {
	if strings.Contains(path, "arn:") && strings.Contains(path, ":prompt/") {
		r.Offer(wire.PlaceAt(""), wire.StoredPrompt)
	}
	runsFlow := strings.Contains(path, "/flows/") && strings.Contains(path, "/aliases/") && r.Found.Body.Present()
	runsAgent := strings.Contains(path, "/agentAliases/") || strings.HasSuffix(path, "/harnesses/invoke")
	if runsFlow || runsAgent {
		r.Offer(wire.PlaceAt(""), wire.StoredAgent)
	}
}

// hasUsedTool reports whether a history holds a call, which Converse takes only beside a list of tools.
func hasUsedTool(body wire.Value) bool {
	for _, message := range wire.At(body, "messages").Objects() {
		for _, block := range wire.At(message, "content").Objects() {
			if wire.At(block, "toolUse").Present() {
				return true
			}
		}
	}
	return false
}

func readToolSpec(r *wire.RequestReader, _ string, spec wire.Value, place wire.Place) {
	r.OfferFunction(place, spec)
}

func readSystemTool(r *wire.RequestReader, _ string, systemTool wire.Value, place wire.Place) {
	r.OfferPrefixed(place, tool.BuiltinPrefix, r.Get(systemTool, "name"))
}

// readCachePoint offers nothing: the entry only marks how much of the list is cached.
func readCachePoint(*wire.RequestReader, string, wire.Value, wire.Place) {}
