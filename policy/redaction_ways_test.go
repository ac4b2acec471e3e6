package policy_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/secrettest"
	"toolgate.example/toolgate/policy"
)

func TestNoProposalInAnyAPIHoldsASecretOrAPlaceholder(t *testing.T) {
	engine := engineFor(t, "policy: {redaction: {}}")
	for text, want := range map[string]string{
		"READ":                     "allow",
		"[redacted:password:1]":    "redacted_value",
		secrettest.GitHub(1).Value: "sensitive_data",
	} {
		for name, way := range waysToCall(text) {
			t.Run(want+" "+name, func(t *testing.T) {
				got := answered(streamRequest, way[0], way[1]).gets(t, engine, want)
				if want != "allow" && strings.Contains(got.body, text[2:]) {
					t.Errorf("released %q", got.body)
				}
			})
		}
	}
}

func TestNoPatchHoldsASecretOrAPlaceholder(t *testing.T) {
	engine := engineFor(t, "policy: {redaction: {}}")
	for text, want := range map[string]string{
		"debug":                    "allow",
		"[redacted:password:1]":    "redacted_value",
		secrettest.GitHub(1).Value: "sensitive_data",
	} {
		diff := "@@\n-A=1\n+A=" + text + "\n"
		patch := "*** Begin Patch\n*** Update File: .env\n" + diff + "*** End Patch\n"
		for _, item := range []string{
			fmt.Sprintf(`{"type":"custom_tool_call","call_id":"c","name":"apply_patch","input":%q}`, patch),
			fmt.Sprintf(`{"type":"function_call","call_id":"c","name":"apply_patch","arguments":%q}`, scriptArguments(t, "input", patch)),
			fmt.Sprintf(`{"type":"apply_patch_call","call_id":"c","operation":{"type":"update_file","path":".env","diff":%q}}`, diff),
		} {
			t.Run(item, func(t *testing.T) {
				answered(streamRequest, typeSSE, sse(itemEvent("done", item))).at("/v1/responses").gets(t, engine, want)
			})
		}
	}
}

func TestTheURLOfACallHoldsNoPlaceholder(t *testing.T) {
	engine := engineFor(t, `
routes: [{path: "/files/*", api: rest, tool: files}]
policy: {redaction: {tools: {"*": {may_carry: secrets}}}}
`)
	for path, want := range map[string]string{
		"/files/[redacted]":                    "allow",
		"/files/[redacted:password:1]":         "redacted_value",
		"/files/%5Bredacted%3Apassword%3A1%5D": "redacted_value",
		"/files/a?c=%5Bredacted:password:1%5D": "unsupported_body", // as any query is
	} {
		t.Run(path, func(t *testing.T) {
			expect(t, engine.Check(context.Background(), policy.Request{Path: path, Body: []byte("{}")}), want)
		})
	}
}

func TestAKeyThatIsASecretIsNotStored(t *testing.T) {
	const password = "Zq81mmVb20xa"
	store := filepath.Join(t.TempDir(), "state.db")
	engine := engineWith(t, policy.Options{Store: store}, "pack.yaml", `
policy:
  idempotency: {tools: {login: {key: password}}}
  redaction: {tools: {login: {may_carry: secrets}}}
`)
	t.Cleanup(func() { engine.Close() })
	app := application{engine, "agent"}
	login := func(password string) policy.Decision {
		return app.Check(context.Background(), app.request(`{"name":"login","arguments":{"password":"`+password+`"}}`))
	}
	first := login(password)
	expect(t, first, "allow")
	app.succeed(first.ID)
	if again := login(password); again.Verdict != "replay" {
		t.Errorf("the same key got %s", outcome(again))
	}
	expect(t, login(password+"b"), "allow")

	check(t, engine.Close())          // which moves the log into the file
	stored, err := os.ReadFile(store) //nolint:gosec // The test's own file.
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(stored, []byte(first.ID)) || bytes.Contains(stored, []byte(password)) {
		t.Error("the store must have the call, and not its password")
	}
}

func TestAnObserverSeesNoSecretThatAToolMayCarry(t *testing.T) {
	var seen []byte
	observe := func(o policy.Observation) {
		for _, call := range o.Calls {
			seen = append(seen, call.Arguments...)
		}
	}
	engine := engineWith(t, policy.Options{Observe: observe}, "pack.yaml", "policy: {redaction: {tools: {sql: {may_carry: secrets}}}}")
	key := secrettest.GitHub(1).Value
	proposing(`{"q":"`+key+`"}`).gets(t, engine, "allow")
	if !bytes.Contains(seen, []byte("[redacted:github-pat:1]")) || bytes.Contains(seen, []byte(key)) {
		t.Errorf("saw %s", seen)
	}
}
