package cluster_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func istioCall(tool string) harness.Request {
	return harness.Request{Path: "/mcp", Body: `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"` + tool + `"}}`}
}

func istioOffer(messages string, tools ...string) harness.Request {
	var offered []string
	for _, tool := range tools {
		offered = append(offered, `{"type":"function","function":{"name":"`+tool+`"}}`)
	}
	return harness.Request{Body: `{"model":"m","messages":[` + messages + `],"tools":[` + strings.Join(offered, ",") + `]}`}
}

func istioWith(request harness.Request, header, value string) harness.Request {
	request.Header = request.Header.Clone()
	if request.Header == nil {
		request.Header = http.Header{}
	}
	request.Header.Set(header, value)
	return request
}

// istioKeyed has the key that the company's own authorizer asks for.
func istioKeyed(request harness.Request) harness.Request { return istioWith(request, "X-Key", "right") }

// send returns the response, and what reached the upstream.
func (w istioWay) send(t *testing.T, request harness.Request) (harness.Response, []harness.Request) {
	t.Helper()
	request.Host = w.host
	response := w.client.Send(t, request)
	return response, w.upstream.Take()
}

// The checks below return their failure, since with the first release's files a failure is wanted.

// answers checks the status, the body, and how often the request reached the upstream.
func (w istioWay) answers(t *testing.T, request harness.Request, status int, mention string, runs int) error {
	t.Helper()
	response, received := w.send(t, request)
	if response.Status == status && strings.Contains(response.Body, mention) && len(received) == runs {
		return nil
	}
	return fmt.Errorf("%s: got %d and %d runs, want %d with %q and %d runs: %.300s", w.name, response.Status, len(received), status, mention, runs, response.Body)
}

// judges checks an allowed call, a denied call, and a denied call in a model's answer.
func (w istioWay) judges(t *testing.T) error {
	t.Helper()
	proposal := istioWith(istioOffer("", "get_weather"), "X-Tool", "run_shell")
	return errors.Join(
		w.answers(t, istioKeyed(istioCall("get_weather")), http.StatusOK, "Sunny.", 1),
		w.answers(t, istioKeyed(istioCall("run_shell")), http.StatusOK, "undeclared_tool", 0),
		w.answers(t, istioKeyed(proposal), http.StatusForbidden, "undeclared_tool", 1))
}

func (r *istioRun) judges(t *testing.T) error {
	t.Helper()
	return errors.Join(r.toTools.judges(t), r.toVendor.judges(t))
}

// refuses checks that a request is answered with the status, and runs on neither way.
func (r *istioRun) refuses(t *testing.T, request harness.Request, status int, mention string) error {
	t.Helper()
	return errors.Join(r.toTools.answers(t, request, status, mention, 0), r.toVendor.answers(t, request, status, mention, 0))
}

func istioMust(t *testing.T, failures ...error) {
	t.Helper()
	if err := errors.Join(failures...); err != nil {
		t.Error(err)
	}
}
