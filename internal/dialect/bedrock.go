package dialect

import (
	"encoding/base64"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// bedrock reads Converse, Nova's InvokeModel, token counts and batch jobs.
func (r *Reader) bedrock(body value, at string, depth int) {
	if config, key := r.either(body, "toolConfig", "tool_config"); config.IsObject() {
		r.toolsOf(config, at+"/"+key)
	}
	r.wrapped(body, "additionalModelRequestFields", at, depth)
	r.stored("batch", body, "inputDataConfig", at)

	if input := r.get(body, "input"); input.IsObject() {
		r.wrapped(input, "converse", at+"/input", depth)
		if encoded := r.get(r.get(input, "invokeModel"), "body"); encoded.Present() {
			r.encodedRequest(encoded, at+"/input/invokeModel/body", depth)
		}
	}
}

func (r *Reader) encodedRequest(encoded value, at string, depth int) {
	decoded, err := base64.StdEncoding.DecodeString(encoded.Text())
	if err != nil {
		r.fail(Faultf(decision.MalformedBody, "%s is not base64: %v", at, err))
		return
	}
	inner, err := strictjson.Parse(decoded)
	if err != nil {
		fault := jsonFault(err)
		r.fail(Faultf(tool.CodeOf(fault), "in %s: %s", at, fault.Error()))
		return
	}
	r.request(inner, at, depth+1)
}

// storedInPath finds a managed prompt or agent, which Bedrock takes in the path.
func (r *Reader) storedInPath(path string) {
	if strings.Contains(path, "arn:") && strings.Contains(path, ":prompt/") {
		r.implied(StoredPrefix+"prompt", "")
	}
	isFlow := strings.Contains(path, "/flows/") && strings.Contains(path, "/aliases/") && r.found.Body.Present()
	if isFlow || strings.Contains(path, "/agentAliases/") || strings.HasSuffix(path, "/harnesses/invoke") {
		r.implied(StoredPrefix+"agent", "")
	}
}
