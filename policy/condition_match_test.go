package policy_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const noSecret = `policy: {tool-access: {tools: {a: {require: '!args.c.matches("(?i)secret.{1,9}x")'}}}}`

func callWithText(text string) string { return mcpCall("a", `{"c":"`+text+`"}`) }

func TestAConditionMatchesTextUpToItsCostLimit(t *testing.T) {
	engine := engineFor(t, noSecret)
	expect(t, post(engine, callWithText(strings.Repeat("a", 2_000_000))), "allow")
	expect(t, post(engine, callWithText("Secret: x")), "condition_failed")
	refused := post(engine, callWithText(strings.Repeat("a", 3_000_000)))
	expect(t, refused, "condition_failed")
	if message := refused.Findings[0].Message; !strings.Contains(message, "cost limit") {
		t.Errorf("got %q", message)
	}
}

// A text past the limit should cost about as much to refuse as to read.
func BenchmarkAMatchPastTheCostLimit(b *testing.B) {
	request := policy.Request{Body: []byte(callWithText(strings.Repeat("secret ab1 ", 2_900_000)))}
	for name, pack := range map[string]string{"read": "policy: {tool-validation: {declared_tools: [a]}}", "refused": noSecret} {
		engine := engineFor(b, pack)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				engine.Check(b.Context(), request)
			}
		})
	}
}
