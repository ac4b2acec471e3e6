package policy_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"

	"toolgate.example/toolgate/extauthz"
	"toolgate.example/toolgate/policy"
)

// replyTo returns what Envoy is told to answer. Its status is 0 if the request is allowed.
func replyTo(t *testing.T, engine *policy.Engine, request policy.Request) received {
	t.Helper()
	sent := &authv3.AttributeContext_HttpRequest{
		Method:  cmp.Or(request.Method, http.MethodPost),
		Host:    request.Host,
		Path:    request.Path,
		RawBody: request.Body,
		Headers: map[string]string{"x-envoy-auth-partial-body": "false"},
	}
	for name := range request.Header {
		sent.Headers[strings.ToLower(name)] = request.Header.Get(name)
	}
	check := &authv3.CheckRequest{Attributes: &authv3.AttributeContext{Request: &authv3.AttributeContext_Request{Http: sent}}}
	answer, err := extauthz.NewServer(engine).Check(t.Context(), check)
	if err != nil {
		t.Fatal(err)
	}
	denial := answer.GetDeniedResponse()
	reply := received{status: int(denial.GetStatus().GetCode()), header: http.Header{}, body: denial.GetBody()}
	for _, option := range denial.GetHeaders() {
		reply.header.Set(option.GetHeader().GetKey(), option.GetHeader().GetValue())
	}
	return reply
}
