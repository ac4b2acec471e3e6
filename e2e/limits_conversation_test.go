package e2e_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func toolRound(tool, result string) string {
	return "," + proposedCall(tool, "v", "") + `,{"role":"tool","tool_call_id":"c","content":` + asJSONString(result) + "}"
}

// sendingAfter proposes a link, once something untrusted has been read.
func sendingAfter(history, link string) roundTrip {
	return proposingTurn(toolRound("t", "a page")+history, "send", "v", link)
}

// inStrings puts JSON into a string so many times, with escapes that do not double.
func inStrings(n int, text string) string {
	for range n {
		text = `{"a":"` + strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`).Replace(text) + `"}`
	}
	return text
}

func TestLimitsOnAConversation(t *testing.T) {
	t.Parallel()
	const link, unsourced = "https://other.example.org/a", "untrusted_source"
	tryTurnLimits(t, []turnLimit{
		{"mentions", 10_000, unsourced, unsourced, func(n int) roundTrip {
			return sendingAfter(toolRound("t", repeatedIn("@", "https://h#.example.org/a ", n)), link)
		}},
		{"rounds with one id", 500, unsourced, unsourced, func(n int) roundTrip { return sendingAfter(repeatedIn("@", toolRound("t#", "a"), n), link) }},
		{"JSON in strings", 4, "allow", unsourced, func(n int) roundTrip { return sendingAfter(toolRound("trusted", inStrings(n, `["`+link+`"]`)), link) }},
		{"links in links", 3, "allow", unsourced, func(n int) roundTrip {
			nested := "https://docs.example.org/a"
			for range n {
				nested = "https://docs.example.org/go?to=" + url.QueryEscape(nested)
			}
			return sendingAfter("", nested)
		}},
		{"findings", 20, unsourced, unsourced, func(n int) roundTrip { return sendingAfter("", repeatedIn("@", link+"# ", n)) }},
	})
}

func withResult(text string) roundTrip {
	return roundTrip{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{}}}`,
		`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":` + asJSONString(text) + `}]}}`,
	}
}

func tickets(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "TCK%08d ", i)
	}
	return text.String()
}

func TestLimitsOnEdits(t *testing.T) {
	t.Parallel()
	const redacted = "[redacted:ticket:1]"
	tryTurnLimits(t, []turnLimit{
		{"tools to remove", 4096, "allow", "4096", func(n int) roundTrip {
			return roundTrip{request: `{"messages":[],"tools":[` + numberedList(n, `{"name":"x#"}`) + "]}"}
		}},
		{"paths", 50, "allow", "allow", func(n int) roundTrip {
			return roundTrip{request: chatRequest(strings.Repeat(`,{"role":"user","content":"`+tickets(1)+`"}`, n))}
		}},
		{"JSON in strings", 32, redacted, redacted, func(n int) roundTrip { return withResult(inStrings(n, `[" `+tickets(1)+`"]`)) }},
		{"a named value", 8192, "[redacted:password:1]", "[redacted:password:1]", func(n int) roundTrip {
			return withResult("password=" + strings.Repeat("k8Fq", n/4))
		}},
		{"lines of a key", 250, redacted, redacted, func(n int) roundTrip {
			return withResult(tickets(1) + "\n-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(strings.Repeat("k8Fq", 16)+"\n", n))
		}},
	})
}

// Each of these fills much of --max-body, so each has a toolgate of its own.
func TestSlowLimitsOnATurn(t *testing.T) {
	needSlowLimits(t)
	const link, unsourced = "https://other.example.org/a", "untrusted_source"
	for _, limit := range []turnLimit{
		{"values in a request", 100_000, "allow", "100000 values", func(n int) roundTrip { return roundTrip{request: chatRequest(toolRound("t", tickets(n)))} }},
		{"values in a result", 100_000, "[redacted:ticket:1]", "100000 values", func(n int) roundTrip { return withResult(tickets(n)) }},
		{"named secrets in a result", 10_000, "[redacted:", "[redacted:", func(n int) roundTrip { return withResult(repeatedIn("@", "DB_PASSWORD=k8Fq2x9Lm#\n", n)) }},
		{"events of a result", 10_000, "[redacted:ticket:1]", "[redacted:ticket:1]", func(n int) roundTrip {
			one := withResult("")
			progress := `data: {"jsonrpc":"2.0","method":"notifications/message","params":{"data":"` + tickets(1) + `"}}` + "\n\n"
			return roundTrip{one.request, strings.Repeat(progress, n) + "data: " + one.answer + "\n\n"}
		}},
		{"trusted text", 100_000, unsourced, unsourced, func(n int) roundTrip {
			return sendingAfter(toolRound("trusted", repeatedIn("@", "https://h#.example.org/a ", n)), link)
		}},
		{"rounds", 5000, unsourced, unsourced, func(n int) roundTrip {
			return sendingAfter(repeatedIn("@", toolRound("trusted", "a#.example.org"), n), link)
		}},
		{"links against sources", 5000, "allow", "allow", func(n int) roundTrip {
			links := repeatedIn("@", "https://h#.example.org/a ", n)
			return sendingAfter(toolRound("trusted", links), links)
		}},
		{"text before a call", 4 << 10, "undeclared_tool", "undeclared_tool", func(n int) roundTrip {
			text := `data: {"type":"response.output_text.delta","output_index":0,"content_index":0,"delta":` + quotedText(1<<10) + "}\n\n"
			call := `data: {"type":"response.output_item.done","output_index":1,"item":{"type":"function_call","name":"x","call_id":"c","arguments":"{}"}}` + "\n\n"
			return roundTrip{chatRequest(""), strings.Repeat(text, n) + call}
		}},
	} {
		t.Run(limit.name, func(t *testing.T) { tryTurnLimits(t, []turnLimit{limit}) })
	}
}
