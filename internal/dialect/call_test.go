package dialect_test

import "testing"

func TestCalls(t *testing.T) {
	expectRows(t, `
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"x":1}}} => a({"x":1})@/params
{"method":"tools\/call","params":{"name":"a"}} => a({})@/params
{"method":" Tools/Call","params":{"name":"a"}} => a({})@/params
{"method":"tools/call","params":["a"]} => ({})@/params
{"jsonrpc":"2.0","method":"sampling/createMessage","params":{"tools":[{"name":"a"}]}} => a@/params/tools/0
{"name":"a","arguments":null} => a({})@
{"name":"a","arguments":""} => a({})@
{"name":"a","arguments":"{\"x\":1}"} => a({"x":1})@
{"name":"a","arguments":"{broken"} => a("{broken")@
{"name":"a","arguments":"ls"} => a({"input":"ls"})@`)
	expect(t, "a({})@/1/params", `[{"jsonrpc":"2.0","method":"ping"},{"method":"tools/call","params":{"name":"a"}}]`)
}

func TestMCPHeaders(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"é"}}`
	const prompt = `{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"p"}}`
	expect(t, "é({})@/params", call, "Mcp-Method: tools/call", "Mcp-Name: =?base64?w6k=?=")
	expect(t, "", prompt, "Mcp-Method: prompts/get", "Mcp-Name: p")
	expect(t, ambiguous, call, "Mcp-Method: tools/list")
	expect(t, ambiguous, call, "Mcp-Name: b")
	expect(t, ambiguous, call, "Mcp-Name: é", "Mcp-Name: b")
	expect(t, ambiguous, call, "Mcp-Name: =?base64?w6k=!?=")
	expect(t, ambiguous, prompt, "Mcp-Method: tools/call")
	expect(t, ambiguous, "", "Mcp-Method: tools/call", "Mcp-Name: b")
}
