package protocol_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/protocol"
)

func chatRequest(turns, tools int) string {
	turn := `{"role":"user","content":"` + strings.Repeat("some words ", 50) + `"}`
	entries := make([]string, tools)
	for i := range entries {
		entries[i] = fmt.Sprintf(`{"type":"function","function":{"name":"look_up_thing_%d","description":%q,`+
			`"parameters":{"type":"object","properties":{"id":{"type":"string"}}}}}`, i, strings.Repeat("finds it ", 10))
	}
	return `{"model":"m","stream":true,"messages":[` + strings.Repeat(turn+",", turns-1) + turn + `],"tools":[` + strings.Join(entries, ",") + `]}`
}

func BenchmarkReadRequest(b *testing.B) {
	for _, c := range []struct{ name, path, body string }{
		{"small", "/v1/chat/completions", chatRequest(1, 2)},
		{"agent", "/v1/chat/completions", chatRequest(96, 40)},
		{"call", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"id":"x"}}}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			source := protocol.Source{
				Method: http.MethodPost, Path: c.path, NormalPath: c.path, Body: []byte(c.body), Limit: len(c.body),
				Header: http.Header{"Content-Type": {"application/json"}},
			}
			b.ReportAllocs()
			for b.Loop() {
				reader := protocol.NewReader()
				if _, err := reader.Read(&source); err != nil {
					b.Fatal(err)
				}
				reader.Release()
			}
		})
	}
}
