// Package e2e_test uses toolgate as its users do: as a binary, behind a real
// Envoy, with the vendors' own SDKs.
package e2e_test

import (
	"fmt"
	"log"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestMain(m *testing.M) {
	if err := harness.Main(m); err != nil {
		log.Fatal(err)
	}
}

type request = harness.Request

const (
	declared   = "get_weather"
	undeclared = "run_shell"

	weatherPack = `
pack: {name: weather, version: "1.0.0"}
routes:
  - {path: /v1/realtime, api: none}
policy:
  tool-validation:
    declared_tools: [get_weather]
`
)

// The ways in which users' Envoys differ from the shipped one.
var (
	textBody    = harness.Set("pack_as_bytes", "false")
	rawHeaders  = harness.Before("failure_mode_allow", "encode_raw_headers: true")
	partialBody = harness.Set("allow_partial_message", "true")
	noBody      = harness.Edit{Pattern: `(?s) *with_request_body:\n.*?pack_as_bytes: true\n`}
)

// weatherGate serves weatherPack.
func weatherGate(t *testing.T, edits ...harness.Edit) *harness.Gate {
	t.Helper()
	return harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack)}, nil, edits...)
}

// offer is a chat request that offers one tool.
func offer(tool string) string { return offerAfter("Weather in Zürich?", tool) }

// offerOfSize puts the tool last, where a reader that stops early would miss it.
func offerOfSize(size int, tool string) string {
	return offerAfter(strings.Repeat("a", size-len(offerAfter("", tool))), tool)
}

func offerAfter(prompt, tool string) string {
	return fmt.Sprintf(`{"model":"m","messages":[{"role":"user","content":"%s"}],`+
		`"tools":[{"type":"function","function":{"name":"%s"}}]}`, prompt, tool)
}

// judges checks that the gate tells a declared tool from an undeclared one in
// requests of the given form.
func judges(t *testing.T, gate *harness.Gate, form func(tool string) request) {
	t.Helper()
	gate.Allows(t, form(declared))
	gate.Denies(t, form(undeclared), http.StatusForbidden, "undeclared_tool", undeclared)
}

func plainOffer(tool string) request { return request{Body: offer(tool)} }
