package e2e_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const limitsPack = `
identity: {anonymous_state: true}
policy:
  tool-validation:
    declared_tools: ["t*"]
    schemas: {tags: {properties: {v: {items: {type: string}}}}}
  argument-validation: {}
  tool-access:
    tools:
      to: {recipients: {fields: [v], domains: [example.org]}}
      table: {require: "args.v.all(a, args.v.all(b, a == b))"}
  approval: {tools: {transfer: {}}}
  idempotency: {tools: {ticket: {keep: 1h}}}
`

// A limited toolgate must stay within memoryBound. The client's timeout is the cap on time.
type limited struct {
	*harness.Toolgate
	harness.Client
}

func startLimited(t *testing.T, pack string, flags ...string) limited {
	t.Helper()
	return startLimitedWith(t, harness.Serve{Pack: harness.WritePack(t, pack), Flags: flags})
}

func startLimitedWith(t *testing.T, serve harness.Serve) limited {
	t.Helper()
	serve.Flags = append(serve.Flags, "--http", "127.0.0.1:0")
	toolgate := harness.StartToolgate(t, serve)
	t.Cleanup(func() {
		peak := toolgate.PeakMemory()
		t.Logf("a peak of %d MiB", peak>>20)
		if peak > memoryBound {
			t.Error("the peak is over the bound")
		}
	})
	return limited{toolgate, harness.Client{Address: toolgate.Address("http")}}
}

// wantAnswer takes a code, or the verdict where there is none.
func wantAnswer(t *testing.T, response harness.Response, want string, mentions ...string) {
	t.Helper()
	if got := cmp.Or(response.Header.Get("X-Toolgate-Code"), response.Header.Get("X-Toolgate-Verdict")); got != want {
		t.Fatalf("want %s, got %d %s: %.600s", want, response.Status, got, response.Body)
	}
	harness.WantMentions(t, response.Body, mentions...)
}

// numberedList is n items with commas between them, each with its number in place of a #.
func numberedList(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(i))
	}
	return strings.Join(items, ",")
}

func nestedIn(n int, opening, core, closing string) string {
	return strings.Repeat(opening, n) + core + strings.Repeat(closing, n)
}

func callWithValue(tool, value string) string {
	return `{"name":"` + tool + `","arguments":{"v":` + value + `}}`
}

func callWithList(tool, item string) func(int) string {
	return func(n int) string { return callWithValue(tool, "["+strings.Repeat(item+",", n-1)+item+"]") }
}

func TestLimitsOnARequest(t *testing.T) {
	t.Parallel()
	const rpcCall = `{"jsonrpc":"2.0","id":#,"method":"tools/call","params":{"name":"t"}}`
	for _, c := range []struct {
		name          string
		fits          int
		code, mention string
		body          func(n int) string
	}{
		{"nesting", 256, "too_large", "256", func(n int) string { return nestedIn(n, `{"a":`, "0", "}") }},
		{"wrappers", 8, "too_large", "8 deep", func(n int) string { return nestedIn(n, `{"request":`, `{"tools":[{"name":"t"}]}`, "}") }},
		{"namespaces", 8, "too_large", "8 deep", func(n int) string {
			return `{"tools":[` + nestedIn(n, `{"type":"namespace","name":"t","tools":[`, `{"name":"t"}`, "]}") + "]}"
		}},
		{"tools", 4096, "too_large", "4096", func(n int) string { return `{"tools":[` + numberedList(n, `{"name":"t#"}`) + "]}" }},
		{"objects", 249_999, "too_large", "250000", func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }},
		{"calls", 256, "too_large", "256", func(n int) string { return "[" + numberedList(n, rpcCall) + "]" }},
		{"messages", 4096, "too_large", "4096", func(n int) string { return "[" + numberedList(n, `{"jsonrpc":"2.0","id":#,"method":"ping"}`) + "]" }},
		{"values", 999_990, "too_large", "too many values", callWithList("t", "0")},
		{"digits", 1000, "too_large", "1000", func(n int) string { return callWithValue("t", strings.Repeat("9", n)) }},
		{"exponent", 10_000, "too_large", "10000", func(n int) string { return callWithValue("t", "1e"+strconv.Itoa(n)) }},
		{"address", 1000, "recipient_not_allowed", "address", func(n int) string {
			return callWithValue("to", `"`+strings.Repeat("a", n-len("@example.org"))+`@example.org"`)
		}},
		{"cost of a condition", 300, "condition_failed", "too large", callWithList("table", "0")},
	} {
		t.Run(c.name, func(t *testing.T) {
			gate := startLimited(t, limitsPack)
			wantAnswer(t, gate.Send(t, request{Path: "/authz/mcp", Body: c.body(c.fits)}), "allow")
			wantAnswer(t, gate.Send(t, request{Path: "/authz/mcp", Body: c.body(10 * c.fits)}), c.code, c.mention)
		})
	}
}

// Ten times the steps are past the limit on values, which answers first.
func TestLimitOnASchemasWork(t *testing.T) {
	t.Parallel()
	gate := startLimited(t, limitsPack)
	for n, want := range map[int]string{400_000: "allow", 900_000: "invalid_arguments", 5_000_000: "too_large"} {
		wantAnswer(t, gate.Send(t, request{Path: "/v1/calls", Body: callWithList("tags", `"a"`)(n)}), want)
	}
}

func TestLimitOnABody(t *testing.T) {
	t.Parallel()
	full := offerOfSize(maxBody, declared)
	for _, encoding := range []string{"gzip", "zstd"} {
		gate := startLimited(t, weatherPack)
		sent := compressed(encoding, full)
		sent.Path = "/authz/v1/chat/completions"
		wantAnswer(t, gate.Send(t, sent), "allow")
		sent.Body = strings.Repeat(sent.Body, 10) // both formats may be joined end to end
		wantAnswer(t, gate.Send(t, sent), "too_large", "--max-body")
	}
	gate := startLimited(t, weatherPack)
	wantAnswer(t, gate.Send(t, request{Path: "/authz/v1/chat/completions", Body: full}), "allow")
	head := fmt.Sprintf("POST /authz/v1/chat/completions HTTP/1.1\r\nHost: llm.test\r\nContent-Length: %d\r\n\r\n", 10*maxBody)
	wantAnswer(t, gate.SendRaw(t, head+full+full), "too_large", "--max-body") // it drains this much, and waits for no more
}

func TestLimitsOnState(t *testing.T) {
	t.Parallel()
	gate := startLimited(t, limitsPack)
	report := func(call harness.Response, body string) harness.Response {
		return gate.Send(t, request{Path: "/v1/calls/" + call.Header.Get("X-Toolgate-Decision-Id") + "/result", Body: body})
	}
	const nearlyMiB = 1<<20 - 100

	wantAnswer(t, gate.call(t, "transfer", quotedText(10<<20)), "too_large", "1 MiB")
	wantAnswer(t, gate.call(t, "transfer", quotedText(nearlyMiB)), "approval_required")
	for n := 2; n <= 1000; n++ {
		if response := gate.call(t, "transfer", strconv.Itoa(n)); n <= 100 {
			wantAnswer(t, response, "approval_required")
		} else {
			wantAnswer(t, response, "budget_exceeded", "100 ")
		}
	}
	for size, isStored := range map[int]bool{nearlyMiB: true, 10 << 20: false} {
		wantAnswer(t, report(gate.call(t, "ticket", strconv.Itoa(size)), `{"result":`+quotedText(size)+`}`), "allow", `"committed"`)
		replay := gate.call(t, "ticket", strconv.Itoa(size))
		wantAnswer(t, replay, "replay", `"committed"`)
		if strings.Contains(replay.Body, quotedText(size)) != isStored {
			t.Errorf("the replay of a result of %d bytes has %d", size, len(replay.Body))
		}
	}
}

func TestLimitOnAValidatorsAnswer(t *testing.T) {
	t.Parallel()
	for size, want := range map[int]string{1 << 20: "allow", 10 << 20: "semantic_error"} {
		const valid = `{"valid":true}`
		validator := answering(t, valid+strings.Repeat(" ", size-len(valid)))
		gate := startLimited(t, weatherPack+"    semantic_validation: {enabled: true, timeout_ms: 50000, endpoint: "+validator+"}")
		wantAnswer(t, gate.Send(t, request{Path: "/authz/v1/chat/completions", Body: offer(declared)}), want)
	}
}

func TestLimitOnAListInAHeader(t *testing.T) {
	t.Parallel()
	gate := startLimited(t, limitsPack)
	const fits = 200
	for _, n := range []int{fits, 10 * fits} {
		response := gate.Send(t, request{Path: "/authz/v1/messages", Body: `{"tools":[` + numberedList(n, `{"name":"t#"}`) + "]}"})
		wantAnswer(t, response, "allow")
		if names := response.Header.Get("X-Toolgate-Tools"); len(names) > 1024 || !strings.HasPrefix(names, numberedList(fits, "t#")) {
			t.Errorf("for %d tools: %s", n, names)
		}
	}
}

func TestLimitsOnAResponse(t *testing.T) {
	t.Parallel()
	harness.Program(t, "envoy")
	const held = 1 << 20
	choice := func(key, calls string) string {
		return `{"choices":[{"index":0,"` + key + `":{"tool_calls":[` + calls + `]},"finish_reason":"tool_calls"}]}`
	}
	piece := func(arguments string) string {
		return `data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"` + arguments + `"}}]}}]}` + "\n\n"
	}
	long := func(n int) string {
		return `{"index":0,"function":{"name":"t","arguments":"{\"v\":\"` + strings.Repeat("a", n) + `\"}"}}`
	}
	const short, end = `{"index":#,"function":{"name":"t","arguments":"{}"}}`, "\n\ndata: [DONE]\n\n"
	gate := startLimited(t, limitsPack, "--max-body", strconv.Itoa(held))
	answers := make(chan string, 1)
	upstream := harness.StartUpstream(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		answer := <-answers
		w.Header().Set("Content-Type", "application/json")
		if answer[0] != '{' {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		_, _ = io.WriteString(w, answer)
	}))
	envoy := harness.StartEnvoy(t, gate.GRPC, upstream.Address)
	for _, c := range []struct {
		name   string
		fits   int
		answer func(n int) string
	}{
		{"unstreamed", held - 300, func(n int) string { return choice("message", long(n)) }},
		{"one event", held - 300, func(n int) string {
			return "data: " + choice("delta", long(n)) + end
		}},
		{"events held", held/len(piece(strings.Repeat(" ", 1000))) - 1, func(n int) string {
			return strings.Repeat(piece(strings.Repeat(" ", 1000)), n) + "data: " + choice("delta", numberedList(1, short)) + end
		}},
		{"calls", 256, func(n int) string { return choice("message", numberedList(n, short)) }},
		{"streamed calls", 256, func(n int) string { return "data: " + choice("delta", numberedList(n, short)) + end }},
	} {
		t.Run(c.name, func(t *testing.T) {
			answers <- c.answer(c.fits)
			if got := envoy.Send(t, plainOffer("t")).Body; got != c.answer(c.fits) {
				t.Errorf("under the limit, got %.400s", got)
			}
			answers <- c.answer(10 * c.fits)
			if got := envoy.Send(t, plainOffer("t")).Body; !strings.Contains(got, "unreadable_response") || strings.Contains(got, `"arguments"`) {
				t.Errorf("over the limit, got %.400s", got)
			}
		})
	}
}
