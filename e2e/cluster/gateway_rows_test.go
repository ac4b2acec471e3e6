package cluster_test

import (
	"fmt"
	"net/http"
	"strings"

	"toolgate.example/toolgate/e2e/harness"
)

// A gatewayRow is what a company already has, and what requests meet beside it.
type gatewayRow struct {
	name     string
	existing string         // applied before toolgate's files
	later    string         // applied after them
	route    []harness.Edit // to gateway.yaml
	policies []harness.Edit // to toolgate's policies
	requests []harness.Request
	want     map[gatewaySetUp]gatewayWant
}

// A gatewayWant is the result under one set-up. Under the released files it is the harm that they did.
type gatewayWant struct {
	outcomes string // of each request: its status, toolgate's code, and "ran" each time that the upstream got it
	doctor   string // part of what doctor says, if it is asked
	isFault  bool   // in doctor's eyes
	guard    string // part of guard.yaml's refusal, if there is one
}

func gatewayCall(tool string, headers ...string) harness.Request {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Set(name, value)
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":%q,"arguments":{}}}`, tool)
	return harness.Request{Path: "/mcp", Header: header, Body: body}
}

func gatewayPolicy(kind, target, settings string) string {
	return fmt.Sprintf(`
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: %s
metadata: {name: company, namespace: tools}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: %s, name: agents}]
  %s
`, kind, target, settings)
}

const (
	gatewayKeys = `apiKeyAuth: {credentialRefs: [{name: keys}], extractFrom: [{headers: [x-key]}]}
---
apiVersion: v1
kind: Secret
metadata: {name: keys, namespace: tools}
stringData: {agent: sesame}`
	gatewayCORS      = `cors: {allowOrigins: ["https://app.test"]}`
	gatewayRateLimit = `rateLimit: {local: {rules: [{limit: {requests: 1, unit: Day}}]}}`
	gatewayProcessor = `{backendRefs: [{name: company-grpc, port: 8080}], processingMode: {request: {}}}`
	gatewayStripping = `headers: {earlyRequestHeaders: {remove: [x-failing]}}`
	gatewayLeftOver  = `extAuth: {grpc: {backendRef: {name: toolgate, namespace: toolgate, port: 9001}}, bodyToExtAuth: {maxRequestBytes: 33554432}}`
	gatewayLua       = `lua:
    - type: Inline
      inline: |
        function envoy_on_request(handle)
          if handle:headers():get("x-banned") == "yes" then handle:respond({[":status"] = "403"}, "no") end
        end`

	gatewayJudged     = "200 ran, 200 undeclared_tool"
	gatewayStopped    = "500 body_unavailable, 500 body_unavailable"
	gatewayUnjudged   = "200 ran, 200 ran"
	gatewayBothKept   = gatewayJudged + ", 403"
	gatewayTheirsLost = gatewayJudged + ", 200 ran"
)

var (
	gatewayAllowed = gatewayCall("get_weather")
	gatewayDenied  = gatewayCall("run_shell")
	gatewayBanned  = gatewayCall("get_weather", gatewayBannedHeader+": yes")
	gatewayFailing = gatewayCall("get_weather", gatewayFailingHeader+": yes")
)

var gatewayRows = []gatewayRow{
	{
		name:     "API keys on the Gateway",
		existing: gatewayPolicy("SecurityPolicy", "Gateway", gatewayKeys),
		requests: []harness.Request{gatewayCall("get_weather", "x-key: sesame"), gatewayCall("run_shell", "x-key: sesame"), gatewayAllowed},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth:     {outcomes: gatewayJudged + ", 401"},
			gatewayAlone:    {outcomes: gatewayJudged + ", 401"},
			gatewayReleased: {outcomes: gatewayTheirsLost},
		},
	},
	{
		name:     "a rate limit on the Gateway",
		existing: gatewayPolicy("BackendTrafficPolicy", "Gateway", gatewayRateLimit),
		requests: []harness.Request{gatewayAllowed, gatewayDenied, gatewayAllowed},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth:     {outcomes: gatewayJudged + ", 429"},
			gatewayAlone:    {outcomes: gatewayJudged + ", 429"},
			gatewayReleased: {outcomes: gatewayTheirsLost},
		},
	},
	{
		name:     "CORS on the route",
		existing: gatewayPolicy("SecurityPolicy", "HTTPRoute", gatewayCORS),
		requests: []harness.Request{gatewayAllowed, gatewayDenied},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth:     {outcomes: gatewayStopped, doctor: "no request body", isFault: true, guard: "a route has one SecurityPolicy"},
			gatewayAlone:    {outcomes: gatewayJudged},
			gatewayReleased: {outcomes: "500 response_unavailable ran, 500 response_unavailable ran"},
		},
	},
	{
		name:     "a gRPC authorizer on the Gateway",
		existing: gatewayPolicy("SecurityPolicy", "Gateway", "extAuth: {grpc: {backendRefs: [{name: company-grpc, port: 8080}]}}"),
		requests: []harness.Request{gatewayAllowed, gatewayDenied, gatewayBanned},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth:     {outcomes: gatewayStopped + ", 403", guard: "apply ext-proc/policies.yaml"},
			gatewayAlone:    {outcomes: gatewayBothKept},
			gatewayReleased: {outcomes: gatewayTheirsLost},
		},
	},
	{
		name: "an HTTP authorizer on the Gateway",
		existing: gatewayPolicy("SecurityPolicy", "Gateway",
			"extAuth: {headersToExtAuth: [x-banned], http: {backendRefs: [{name: company-http, port: 8080}]}}"),
		requests: []harness.Request{gatewayAllowed, gatewayDenied, {Method: http.MethodGet, Path: "/mcp", Header: gatewayBanned.Header}},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth:     {outcomes: gatewayStopped + ", 500", guard: "apply ext-proc/policies.yaml"},
			gatewayAlone:    {outcomes: gatewayBothKept},
			gatewayReleased: {outcomes: gatewayTheirsLost},
		},
	},
	{
		name:     "Lua on the Gateway",
		existing: gatewayPolicy("EnvoyExtensionPolicy", "Gateway", gatewayLua),
		requests: []harness.Request{gatewayAllowed, gatewayDenied, gatewayBanned},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth:     {outcomes: gatewayBothKept},
			gatewayReleased: {outcomes: gatewayTheirsLost},
		},
	},
	{
		name:     "a processor on the Gateway",
		existing: gatewayPolicy("EnvoyExtensionPolicy", "Gateway", "extProc: ["+gatewayProcessor+"]"),
		requests: []harness.Request{gatewayAllowed, gatewayDenied, gatewayBanned},
		want:     map[gatewaySetUp]gatewayWant{gatewayAlone: {outcomes: gatewayTheirsLost, guard: "copy its entries"}},
	},
	{
		name:     "a processor on the Gateway, copied",
		existing: gatewayPolicy("EnvoyExtensionPolicy", "Gateway", "extProc: ["+gatewayProcessor+"]"),
		policies: []harness.Edit{{Pattern: `(?m)^  extProc:$`, With: "${0}\n    - " + gatewayProcessor}},
		requests: []harness.Request{gatewayAllowed, gatewayDenied, gatewayBanned},
		want:     map[gatewaySetUp]gatewayWant{gatewayAlone: {outcomes: gatewayBothKept}},
	},
	{
		name:     "Lua on the route",
		existing: gatewayPolicy("EnvoyExtensionPolicy", "HTTPRoute", gatewayLua),
		requests: []harness.Request{gatewayAllowed, gatewayDenied, gatewayBanned},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth:  {outcomes: gatewayBothKept, doctor: "there is no ext_proc", isFault: true, guard: "a route has one EnvoyExtensionPolicy"},
			gatewayAlone: {outcomes: gatewayUnjudged + ", 403", doctor: "Conflicted", isFault: true, guard: "a route has one EnvoyExtensionPolicy"},
		},
	},
	{
		name:     "CORS and Lua on the route",
		existing: gatewayPolicy("SecurityPolicy", "HTTPRoute", gatewayCORS) + gatewayPolicy("EnvoyExtensionPolicy", "HTTPRoute", gatewayLua),
		requests: []harness.Request{gatewayAllowed, gatewayDenied},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth: {outcomes: gatewayUnjudged, doctor: "Conflicted", isFault: true, guard: "a route has one EnvoyExtensionPolicy"},
		},
	},
	{
		name:     "a rate limit on the route",
		existing: gatewayPolicy("BackendTrafficPolicy", "HTTPRoute", gatewayRateLimit),
		requests: []harness.Request{gatewayAllowed, gatewayDenied, gatewayAllowed},
		want:     map[gatewaySetUp]gatewayWant{gatewayBoth: {outcomes: gatewayJudged + ", 429"}},
	},
	{
		name:     "retries on the Gateway",
		existing: gatewayPolicy("BackendTrafficPolicy", "Gateway", "retry: {numRetries: 2, retryOn: {triggers: [5xx]}}"),
		requests: []harness.Request{gatewayFailing},
		want:     map[gatewaySetUp]gatewayWant{gatewayAlone: {outcomes: "503 ran"}},
	},
	{
		name:     "a ClientTrafficPolicy",
		existing: gatewayPolicy("ClientTrafficPolicy", "Gateway", gatewayStripping),
		requests: []harness.Request{gatewayFailing, gatewayDenied},
		want:     map[gatewaySetUp]gatewayWant{gatewayBoth: {outcomes: gatewayJudged, doctor: "whole body of 2097152"}},
	},
	{
		name:     "a later ClientTrafficPolicy",
		later:    gatewayPolicy("ClientTrafficPolicy", "Gateway", gatewayStripping),
		requests: []harness.Request{gatewayFailing},
		want: map[gatewaySetUp]gatewayWant{
			gatewayBoth:     {outcomes: "200 ran"},
			gatewayReleased: {outcomes: "503 ran"},
		},
	},
	{
		name:     "the SecurityPolicy that a switch of set-ups leaves",
		existing: gatewayPolicy("SecurityPolicy", "HTTPRoute", gatewayLeftOver),
		requests: []harness.Request{gatewayAllowed, gatewayDenied},
		want:     map[gatewaySetUp]gatewayWant{gatewayAlone: {outcomes: gatewayJudged}},
	},
	{
		name:     "a route that takes every host",
		requests: []harness.Request{gatewayByHost},
		want:     map[gatewaySetUp]gatewayWant{gatewayAlone: {outcomes: "403 no_pack"}},
	},
	{
		name:     "a route with its hostnames",
		route:    []harness.Edit{harness.Before("parentRefs", "hostnames: [lax.test]")},
		requests: []harness.Request{gatewayByHost},
		want:     map[gatewaySetUp]gatewayWant{gatewayAlone: {outcomes: "200 ran"}},
	},
	{
		name:     "a route that names its pack",
		route:    []harness.Edit{{Pattern: `(kind: HTTPRoute\nmetadata: \{)`, With: "${1}annotations: {gateway.envoyproxy.io/toolgate-pack: pack}, "}},
		requests: []harness.Request{gatewayByHost},
		want:     map[gatewaySetUp]gatewayWant{gatewayAlone: {outcomes: "403 undeclared_tool"}},
	},
}

// gatewayByHost offers a tool that only gatewayLaxPack allows.
var gatewayByHost = harness.Request{
	Host: "lax.test", Path: "/lax/v1/chat/completions",
	Body: `{"model":"m","messages":[],"tool_choice":"required","tools":[{"type":"function","function":{"name":"run_shell"}}]}`,
}
