package tool_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/tool"
)

func TestDisplayHidesSecrets(t *testing.T) {
	for name, want := range map[string]string{
		"mcp:https://me:hu/sh@a.example/x":   "mcp:https://…@a.example/x",
		"what?":                              "what?",
		"mcp:https://me@a.example/x@y?key=1": "mcp:https://…@a.example/x@y?…",
		"a" + strings.Repeat("é", 200):       "a" + strings.Repeat("é", 127) + "…",
	} {
		if got := tool.Display(name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
