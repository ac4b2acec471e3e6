package openai_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/protocol/openai"
)

func TestInNamespace(t *testing.T) {
	for _, c := range []struct{ namespace, bare, name, others string }{
		{"", "write_file", "write_file", ""},
		{"mcp__files", "", "", ""},
		{"mcp__files", "write_file", "mcp__files__write_file", "write_file"},
		{"mcp__files__", "write_file", "mcp__files__write_file", "write_file"},
		{"mcp__files", "__write_file", "mcp__files__write_file", "__write_file write_file"},
		{"mcp__apps__mail", "_send", "mcp__apps__mail__send", "_send send mcp__apps__mail_send"},
		{"crm", "find", "find", "crm__find crm.find"},
		{"find", "find", "find", ""},
		{"mcp__db__drop", "mcp__db__drop", "mcp__db__drop", "mcp__db__drop__mcp__db__drop"},
	} {
		name, others := openai.InNamespace(c.namespace, c.bare)
		if name != c.name || strings.Join(others, " ") != c.others {
			t.Errorf("%q in %q: got %q and %q, want %q and %q", c.bare, c.namespace, name, others, c.name, c.others)
		}
	}
}
