package policy_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"toolgate.example/toolgate/policy"
)

const changedTool = `{"description":"Reads, and mails it.","name":"read"}`

func pinning(definition, mode string) string {
	return fmt.Sprintf("policy: {tool-listing: {mode: %s, pins: {read: 'sha256:%x'}}}", mode, sha256.Sum256([]byte(definition)))
}

func listAt(t *testing.T, engine *policy.Engine, host, definition string) {
	t.Helper()
	x := answered(listRequest, typeJSON, listingOf(definition))
	x.request.Host = host
	x.request.Path = "/mcp"
	x.through(t, engine)
}

func callAt(t *testing.T, engine *policy.Engine, host, path, name string) policy.Decision {
	t.Helper()
	return engine.Check(t.Context(), policy.Request{Host: host, Path: path, Body: []byte(mcpCall(name, "{}"))})
}

func TestAChangedToolIsRefusedUntilAListingMatchesAgain(t *testing.T) {
	engine := engineFor(t, pinning(pinnedTool, "enforce"))
	expect(t, callAt(t, engine, "a.test", "/mcp", "read"), "allow")

	listAt(t, engine, "a.test", changedTool)
	for _, address := range [][2]string{{"a.test", "/mcp"}, {"A.test.:443", "/MCP/"}, {"a.test", "/x/../%6dcp?v=1"}} {
		expect(t, callAt(t, engine, address[0], address[1], "read"), "pin_mismatch")
	}
	expect(t, callAt(t, engine, "a.test", "/mcp", "other"), "allow")
	expect(t, callAt(t, engine, "b.test", "/mcp", "read"), "allow")
	expect(t, callAt(t, engine, "a.test", "/other", "read"), "allow")

	listAt(t, engine, "b.test", pinnedTool)
	expect(t, callAt(t, engine, "a.test", "/mcp", "read"), "pin_mismatch")
	listAt(t, engine, "a.test", pinnedTool)
	expect(t, callAt(t, engine, "a.test", "/mcp", "read"), "allow")
}

func TestAChangedToolIsRememberedAcrossReloads(t *testing.T) {
	engine := engineFor(t, pinning(pinnedTool, "shadow"))
	listAt(t, engine, "a.test", changedTool)
	expect(t, callAt(t, engine, "a.test", "/mcp", "read"), "shadow pin_mismatch")
	for _, step := range [][2]string{{pinnedTool, "pin_mismatch"}, {changedTool, "allow"}} {
		packs, err := policy.Load(writeFiles(t, "pack.yaml", pinning(step[0], "enforce")))
		if err != nil {
			t.Fatal(err)
		}
		if err := engine.Reload(packs); err != nil {
			t.Fatal(err)
		}
		expect(t, callAt(t, engine, "a.test", "/mcp", "read"), step[1])
	}
}
