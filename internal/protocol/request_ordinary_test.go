package protocol_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/requesttest"
)

func TestOrdinaryBodiesOfferNothing(t *testing.T) {
	for body := range strings.Lines(`{}
{"tools":null,"functions":[],"web_search_options":null,"mcp_servers":[],"cachedContent":"","assistant_id":null}
{"tools":[{"functionDeclarations":[]}],"toolConfig":{"functionCallingConfig":{"allowedFunctionNames":["a"]}}}
{"tool_choice":{"type":"allowed_tools","tools":[{"name":"a"}]},"function_call":{"name":"a"}}
{"messages":[{"role":"assistant","content":null,"tool_calls":[{"function":{"name":"a","arguments":"{"}}]},{"role":"tool","name":"a"}]}
{"messages":[{"content":[{"type":"tool_use","name":"a","input":{"tools":[1],"Tools":2,"x":1,"x":1e99999}}]}]}
{"messages":[{"content":[{"type":"tool_addition","tool":{"type":"tool_reference","name":"a"}}]}],"container":{"skills":[{}]}}
{"input":[{"type":"function_call","name":"a","arguments":"{}"},{"type":"mcp_list_tools","tools":[{"name":"a"}]}]}
{"contents":[{"parts":[{"functionCall":{"name":"a","args":{"tools":[1]}}}]}]}
{"input":"cut in an emoji \ud83d","previous_response_id":"r","conversation":"c","metadata":{"tools":"a","Tools":"b"}}
{"response_format":{"json_schema":{"name":"a","schema":{"properties":{"tools":{},"Tools":{}}}}}}
{"model":"text-embedding-3-small","input":[[1,2],[3]]}
{"requests":[{"model":"models/embedding","content":{"parts":[{"text":"a"}]}}]}
{"prompt":"a cat","model":"a:free","temperature":1,"temperature":0,"search_parameters":{"mode":"off"}}
{"name":"a vector store","file_ids":["f"]}
{"training_file":"f","method":{"type":"supervised"}}
{"client_name":"an OAuth registration","grant_types":["authorization_code"]}
{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{"sampling":{"tools":{}}},"clientInfo":{"name":"a"}}}
{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"a","arguments":{"tools":"b"}}}
{"jsonrpc":"2.0","id":1,"method":"tools/list"}
{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"tool_use","name":"a","input":{}}]}}
[]`) {
		requesttest.Expect(t, "", body, "Content-Type: application/json; charset=UTF-8")
	}
}

func TestSchemasAreNotRead(t *testing.T) {
	const schema = `{"type":"object","properties":{"Tools":{},"tools":{},"name":{},"Name":{},"type":{}}}`
	requesttest.Expect(t, "a@/tools/0 b@/tools/1", `{"tools":[{"name":"a","input_schema":`+schema+`},{"function":{"name":"b","parameters":`+schema+`}}]}`)
	requesttest.Expect(t, "a@/tools/0", `{"tools":[{"name":"a","parameter_definitions":{"Name":{}},"allowed_callers":["direct"]}]}`)
}

func TestABatchRepeatsItsTools(t *testing.T) {
	const request = `{"params":{"tools":[{"name":"a"},{"name":"b"}]}},`
	requesttest.Expect(t, "a@/requests/0/params/tools/0 b@/requests/0/params/tools/1 a@/requests/5000/params/tools/0 c@/requests/5000/params/tools/1",
		`{"requests":[`+strings.Repeat(request, 5000)+`{"params":{"tools":[{"name":"a","description":"changed"},{"name":"c"}]}}]}`)
}
