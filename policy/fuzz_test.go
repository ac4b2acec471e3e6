package policy_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

// The engine turns a panic into internal_error, so the targets look for that code.

const everyReader = noDropping + `  result-validation: {schemas: {send: {required: [sent]}}}
  tool-listing: {}
`

func FuzzRequest(f *testing.F) {
	engine := engineFor(f, restRoute+everyReader)
	for _, body := range []string{
		offer("sql", "shell"), mcpCall("sql", `{"q":"DROP it"}`), "[" + mcpCall("send", "null") + "]", `{"name":"sql","arguments":"{\"q\":[1e3]}"}`,
		`{"toolConfig":{"tools":[{"toolSpec":{"name":"a"}}]},"tools":[{"functionDeclarations":[{"name":"b"}]},{"type":"mcp","server_url":"https://a.test"}]}`,
	} {
		f.Add("/v1/chat/completions", typeJSON, []byte(body))
	}
	f.Add("/tools/sql", "application/x-www-form-urlencoded", []byte("tools[0]=a"))
	f.Add("/v1/files", "multipart/form-data; boundary=b", []byte("--b\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\na\r\n--b--\r\n"))
	f.Fuzz(func(t *testing.T, path, contentType string, body []byte) {
		d := engine.Check(t.Context(), policy.Request{Path: path, Header: http.Header{"Content-Type": {contentType}}, Body: body, Via: policy.ViaForwardAuth})
		if d.Code == decision.InternalError || (d.Allowed() && slices.Contains(d.Details.RequestedTools, "shell")) {
			t.Fatalf("got %+v", d)
		}
	})
}

func FuzzResponse(f *testing.F) {
	engine := engineFor(f, everyReader)
	requests := []string{streamRequest, offer("sql"), mcpCall("send", "{}"), `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`}
	for _, verb := range []string{"DROP", "read"} {
		ways := waysToCall(verb)
		for _, name := range slices.Sorted(maps.Keys(ways)) {
			f.Add(uint8(0), ways[name][0], ways[name][1])
		}
	}
	f.Add(uint8(2), typeSSE, sse(rpcResult("1", `{"structuredContent":{"sent":true}}`)))
	f.Add(uint8(3), typeJSON, listingOf(`{"name":"shell"}`, `{"name":"sql"}`))
	f.Fuzz(func(t *testing.T, request uint8, contentType, body string) {
		x := answered(requests[int(request)%len(requests)], contentType, body)
		whole := x.through(t, engine)
		x.cuts = rand.New(rand.NewPCG(uint64(len(body)), 1))
		cut := x.through(t, engine)
		switch d := whole.decision; {
		case d.Code == decision.InternalError || cut.decision.Code == decision.InternalError:
			t.Fatal("a panic")
		case d.Allowed() != cut.decision.Allowed():
			t.Fatalf("whole, it gets %s, and in pieces %s", outcome(d), outcome(cut.decision))
		case d.Allowed() && whole.body != cut.body:
			t.Fatalf("whole, it becomes %q, and in pieces %q", whole.body, cut.body)
		}
	})
}

// A ticket is fuzzed as its JSON, which base64 would hide from the fuzzer.
func FuzzTicket(f *testing.F) {
	engine := engineFor(f, everyReader)
	for _, request := range []string{streamRequest, mcpCall("send", "{}"), `{"name":"send","arguments":{}}`} {
		content, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(post(engine, request).Ticket, "1."))
		f.Add(content, sse(rpcResult("1", `{"content":[]}`)))
	}
	f.Fuzz(func(t *testing.T, content []byte, body string) {
		for _, ticket := range []string{string(content), "1." + base64.RawURLEncoding.EncodeToString(content)} {
			response := engine.Resume(ticket)
			head := policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {typeSSE}}, HasBody: true}
			if reading, _ := response.Headers(t.Context(), head); reading == policy.ReadWhole || reading == policy.ReadStream {
				response.Feed(t.Context(), []byte(body), true)
			}
			if response.Decision().Code == decision.InternalError {
				t.Fatal("a panic")
			}
		}
	})
}

func FuzzPack(f *testing.F) {
	examples, _ := filepath.Glob("../examples/*/pack.yaml")
	for _, path := range examples {
		text, _ := os.ReadFile(path)
		f.Add(text)
	}
	f.Add([]byte(durablePack))
	f.Add([]byte(reviewedTools))
	f.Add([]byte("policy: &a {tool-validation: {<<: {declared_tools: [a]}}}\nexceptions: [*a]"))
	path := filepath.Join(f.TempDir(), "pack.yaml")
	f.Fuzz(func(t *testing.T, text []byte) {
		// A pack may name any file under jwks, and a test is to open none.
		if bytes.Contains(text, []byte("jwks")) || bytes.Contains(text, []byte(`\x`)) || bytes.Contains(text, []byte(`\u`)) {
			return
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := policy.Load(path); err != nil {
			if _, positioned := errors.AsType[*policy.LoadError](err); !positioned {
				t.Fatal(err)
			}
		}
	})
}
