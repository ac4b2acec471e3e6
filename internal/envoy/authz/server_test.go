package authz_test

import (
	"fmt"
	"strings"
	"testing"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/protobuf/proto"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/authz"
	"toolgate.example/toolgate/internal/pack"
)

type (
	httpRequest = authv3.AttributeContext_HttpRequest
	headers     = map[string]string
)

func check(t *testing.T, request *httpRequest) *authv3.CheckResponse {
	t.Helper()
	packs, err := pack.Load("../../../examples/quickstart/pack.yaml")
	must(err)
	gate, err := engine.New(packs, engine.Options{})
	must(err)
	answer, err := authz.NewServer(gate).Check(t.Context(), &authv3.CheckRequest{
		Attributes: &authv3.AttributeContext{Request: &authv3.AttributeContext_Request{Http: request}},
	})
	if _, unsendable := proto.Marshal(answer); err != nil || unsendable != nil || answer.GetStatus() == nil {
		t.Fatalf("no explicit answer: %v, %v", err, unsendable)
	}
	return answer
}

func codeOf(answer *authv3.CheckResponse) string {
	if answer.GetStatus().GetCode() == 0 {
		return "allow"
	}
	for _, option := range answer.GetDeniedResponse().GetHeaders() {
		if option.GetHeader().GetKey() == "x-toolgate-code" {
			return option.GetHeader().GetValue()
		}
	}
	return ""
}

func TestWhatEnvoyHandsOver(t *testing.T) {
	const shell, partial = `{"tools":[{"name":"shell"}]}`, "x-envoy-auth-partial-body"
	rawHeader := &corev3.HeaderMap{Headers: []*corev3.HeaderValue{{Key: "content-encoding", RawValue: []byte("br\xff")}}}
	for name, c := range map[string]struct {
		request *httpRequest
		want    string
	}{
		"text":             {&httpRequest{Body: shell}, "undeclared_tool"},
		"bytes":            {&httpRequest{RawBody: []byte(shell), Body: "{}"}, "undeclared_tool"},
		"raw headers":      {&httpRequest{RawBody: []byte("{}"), HeaderMap: rawHeader}, "unsupported_body"},
		"gzip as text":     {&httpRequest{Body: "!!", Headers: headers{"content-encoding": "gzip"}}, "unsupported_body"},
		"partial":          {&httpRequest{Body: "{}", Headers: headers{partial: "true"}}, "too_large"},
		"buffer filled":    {&httpRequest{Body: "{}", Headers: headers{partial: "false", "content-length": "3"}}, "too_large"},
		"not passed":       {&httpRequest{Method: "POST", Headers: headers{"content-length": "3"}}, "body_unavailable"},
		"chunks withheld":  {&httpRequest{Method: "POST", Headers: headers{"content-type": "application/json"}}, "body_unavailable"},
		"no chunks":        {&httpRequest{Method: "POST", Headers: headers{"content-type": "application/json", partial: "false"}}, "allow"},
		"bodiless POST":    {&httpRequest{Method: "POST", Headers: headers{"content-type": "application/json", "content-length": "0"}}, "allow"},
		"GET with a type":  {&httpRequest{Method: "GET", Size: -1, Headers: headers{"content-type": "application/json"}}, "allow"},
		"TCP":              {nil, "unsupported_body"},
		"name breaks HTTP": {&httpRequest{Body: `{"tools":[{"name":"a\r\nb: \ud800"}]}`}, "undeclared_tool"},
	} {
		if got := codeOf(check(t, c.request)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTheUpstreamGetsOnlyOurOwnHeaders(t *testing.T) {
	ok := check(t, &httpRequest{Body: "{}", Headers: headers{"x-toolgate-verdict": "x", "x-toolgate-code": "x", "x-other": "x"}}).GetOkResponse()
	var set []string
	for _, option := range ok.GetHeaders() {
		set = append(set, option.GetHeader().GetKey())
	}
	if got := fmt.Sprint(set, ok.GetHeadersToRemove()); got != "[x-toolgate-verdict x-toolgate-decision-id accept-encoding] [x-toolgate-code]" {
		t.Errorf("set and removed: %s", got)
	}
	for _, option := range append(ok.GetHeaders(), ok.GetResponseHeadersToAdd()...) {
		if !strings.HasPrefix(option.GetAppendAction().String(), "OVERWRITE") {
			t.Errorf("%v appends", option)
		}
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
