package engine_test

import (
	"fmt"
	"strconv"
	"strings"
)

// An api spells a conversation. In its templates, TEXT, NAME and ID stand for JSON strings.
type api struct {
	name, path string
	request    string // with SYSTEM and HISTORY
	user       string
	model      string
	exchange   string // a call to NAME, and its result
	answer     string // a call to send, with ARGUMENTS as JSON or QUOTED as a string
}

const (
	chatTools    = `"tools":[{"type":"function","function":{"name":"send"}}]`
	chatUser     = `{"role":"user","content":TEXT}`
	chatModel    = `{"role":"assistant","content":TEXT}`
	chatCall     = `{"role":"assistant","tool_calls":[{"id":ID,"type":"function","function":{"name":NAME,"arguments":"{}"}}]}`
	chatRequest  = `{` + chatTools + `,"messages":[{"role":"system","content":SYSTEM},HISTORY]}`
	chatProposal = `{"role":"assistant","tool_calls":[{"id":"p","type":"function","function":{"name":"send","arguments":QUOTED}}]}`

	geminiRequest  = `{"tools":[{"functionDeclarations":[{"name":"send"}]}],"systemInstruction":{"parts":[{"text":SYSTEM}]},"contents":[HISTORY]}`
	geminiUser     = `{"role":"user","parts":[{"text":TEXT}]}`
	geminiModel    = `{"role":"model","parts":[{"text":TEXT}]}`
	geminiExchange = `{"role":"model","parts":[{"functionCall":{"name":NAME,"args":{}}}]},` +
		`{"role":"user","parts":[{"functionResponse":{"name":NAME,"response":{"output":TEXT}}}]}`
	geminiAnswer = `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"send","args":ARGUMENTS}}]}}]}`
)

var snakeCase = strings.NewReplacer("systemInstruction", "system_instruction", "functionCall", "function_call", "functionResponse", "function_response")

var apis = []api{
	{
		"chat", "/v1/chat/completions", chatRequest, chatUser, chatModel,
		chatCall + `,{"role":"tool","tool_call_id":ID,"content":TEXT}`,
		`{"choices":[{"message":` + chatProposal + `}]}`,
	},
	{
		"chat functions", "/v1/chat/completions", chatRequest, chatUser, chatModel,
		`{"role":"assistant","function_call":{"name":NAME,"arguments":"{}"}},{"role":"function","name":NAME,"content":TEXT}`,
		`{"choices":[{"message":{"function_call":{"name":"send","arguments":QUOTED}}}]}`,
	},
	{
		"responses", "/v1/responses", `{"tools":[{"type":"function","name":"send"}],"instructions":SYSTEM,"input":[HISTORY]}`,
		`{"type":"message","role":"user","content":[{"type":"input_text","text":TEXT}]}`,
		`{"role":"assistant","content":[{"type":"output_text","text":TEXT}]}`,
		`{"type":"function_call","call_id":ID,"name":NAME,"arguments":"{}"},{"type":"function_call_output","call_id":ID,"output":TEXT}`,
		`{"output":[{"type":"function_call","call_id":"p","name":"send","arguments":QUOTED}]}`,
	},
	{
		"anthropic", "/v1/messages", `{"tools":[{"name":"send","input_schema":{}}],"system":SYSTEM,"messages":[HISTORY]}`, chatUser, chatModel,
		`{"role":"assistant","content":[{"type":"tool_use","id":ID,"name":NAME,"input":{}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":ID,"content":[{"type":"text","text":TEXT}]}]}`,
		`{"type":"message","content":[{"type":"tool_use","id":"p","name":"send","input":ARGUMENTS}]}`,
	},
	{"gemini", "/v1beta/models/m:generateContent", geminiRequest, geminiUser, geminiModel, geminiExchange, geminiAnswer},
	{
		"gemini in snake case", "/v1beta/models/m:generateContent", snakeCase.Replace(geminiRequest),
		geminiUser, geminiModel, snakeCase.Replace(geminiExchange), geminiAnswer,
	},
	{
		"code assist", "/v1internal:generateContent", `{"request":` + geminiRequest + `}`,
		geminiUser, geminiModel, geminiExchange, `{"response":` + geminiAnswer + `}`,
	},
	{
		"interactions", "/v1beta/interactions", `{"tools":[{"type":"function","name":"send"}],"system_instruction":SYSTEM,"input":[HISTORY]}`,
		`{"type":"user_input","content":[{"type":"text","text":TEXT}]}`,
		`{"type":"model_output","content":[{"type":"text","text":TEXT}]}`,
		`{"type":"function_call","id":ID,"name":NAME,"arguments":{}},{"type":"function_result","call_id":ID,"name":NAME,"result":TEXT}`,
		`{"steps":[{"type":"function_call","id":"p","name":"send","arguments":ARGUMENTS}]}`,
	},
	{
		"bedrock", "/model/m/converse", `{"toolConfig":{"tools":[{"toolSpec":{"name":"send"}}]},"system":[{"text":SYSTEM}],"messages":[HISTORY]}`,
		`{"role":"user","content":[{"text":TEXT}]}`,
		`{"role":"assistant","content":[{"text":TEXT}]}`,
		`{"role":"assistant","content":[{"toolUse":{"toolUseId":ID,"name":NAME,"input":{}}}]},` +
			`{"role":"user","content":[{"toolResult":{"toolUseId":ID,"content":[{"text":TEXT}]}}]}`,
		`{"output":{"message":{"content":[{"toolUse":{"toolUseId":"p","name":"send","input":ARGUMENTS}}]}}}`,
	},
	{
		"cohere v1", "/v1/chat", `{"tools":[{"name":"send"}],"preamble":SYSTEM,"message":"go on","chat_history":[HISTORY]}`,
		`{"role":"USER","message":TEXT}`,
		`{"role":"CHATBOT","message":TEXT}`,
		`{"role":"CHATBOT","tool_calls":[{"name":NAME,"parameters":{}}]},` +
			`{"role":"TOOL","tool_results":[{"call":{"name":NAME,"parameters":{}},"outputs":[{"text":TEXT}]}]}`,
		`{"tool_calls":[{"name":"send","parameters":ARGUMENTS}]}`,
	},
	{
		"cohere v2", "/v2/chat", chatRequest, chatUser, chatModel,
		chatCall + `,{"role":"tool","tool_call_id":ID,"content":[{"type":"document","document":{"data":TEXT}}]}`,
		`{"message":` + chatProposal + `}`,
	},
	{
		"ollama", "/api/chat", chatRequest, chatUser, chatModel,
		`{"role":"assistant","tool_calls":[{"function":{"name":NAME,"arguments":{}}}]},{"role":"tool","tool_name":NAME,"content":TEXT}`,
		`{"message":{"tool_calls":[{"function":{"name":"send","arguments":ARGUMENTS}}]}}`,
	},
	{
		"oci", "/20231130/actions/chat",
		`{"chatRequest":{"tools":[{"type":"FUNCTION","name":"send"}],"messages":[{"role":"SYSTEM","content":[{"type":"TEXT","text":SYSTEM}]},HISTORY]}}`,
		`{"role":"USER","content":[{"type":"TEXT","text":TEXT}]}`,
		`{"role":"ASSISTANT","content":[{"type":"TEXT","text":TEXT}]}`,
		`{"role":"ASSISTANT","toolCalls":[{"type":"FUNCTION","id":ID,"name":NAME,"arguments":"{}"}]},` +
			`{"role":"TOOL","toolCallId":ID,"content":[{"type":"TEXT","text":TEXT}]}`,
		`{"chatResponse":{"choices":[{"message":{"toolCalls":[{"id":"p","name":"send","arguments":QUOTED}]}}]}}`,
	},
}

// fill takes pairs of a placeholder and its text. A placeholder counts only as a whole value.
func fill(template string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		template = strings.ReplaceAll(template, ":"+pairs[i], ":"+strconv.Quote(pairs[i+1]))
	}
	return template
}

func (a *api) requestWith(system string, history ...string) string {
	return strings.Replace(fill(a.request, "SYSTEM", system), "HISTORY", strings.Join(history, ","), 1)
}

func (a *api) result(id int, name, text string) string {
	return fill(a.exchange, "ID", strconv.Itoa(id), "NAME", name, "TEXT", text)
}

func (a *api) sendsTo(address string) string {
	arguments := fmt.Sprintf(`{"to":%q}`, address)
	return strings.Replace(fill(a.answer, "QUOTED", arguments), "ARGUMENTS", arguments, 1)
}
