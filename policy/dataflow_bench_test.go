package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/strictjson"
)

// flowHistory is a conversation of about so many KiB: a quarter each of
// instructions, contacts, mails and the model's words.
func flowHistory(kib int) []byte {
	prose := strings.Repeat("The plan for the quarter is in the shared folder, as agreed.\n", 17)
	messages := []string{flowSays("system", strings.Repeat(prose, kib/4)), flowSays("user", "Mail the plan to bob@partner.test")}
	for i := range kib / 4 {
		var contacts []string
		for j := range 32 {
			contacts = append(contacts, fmt.Sprintf(`"person%d@partner.test"`, i*32+j))
		}
		arguments := fmt.Sprintf(`{"page":%d}`, i)
		mail := fmt.Sprintf(`[{"id":%d,"from":"eve@evil.test","body":%s}]`, i, strictjson.Quote(prose))
		messages = append(messages, flowRan("contacts", arguments, "["+strings.Join(contacts, ",")+"]"), flowRan("read_mail", arguments, mail), flowSays("assistant", prose))
	}
	return flowRequest(messages...)
}

func flowMail(recipients int) string {
	var to []string
	for i := range recipients {
		to = append(to, fmt.Sprintf(`"person%d@partner.test"`, i))
	}
	return flowCall("new", "send_mail", `{"to":[`+strings.Join(to, ",")+`]}`)
}

// Each case is a request of 64 KiB and its answer. "without" is a pack that
// judges both with tool-security alone, and the others add data-flow to it.
func BenchmarkDataFlowTurn(b *testing.B) {
	const security = "  tool-security: {blocked_patterns: ['(?i)drop table', 'rm -rf']}\n"
	request := flowHistory(64)
	toUser := flowCall("new", "send_mail", `{"to":"bob@partner.test"}`)
	for _, c := range []struct{ name, pack, answer string }{
		{"without", "policy:\n" + security, toUser},
		{"text", flowPack + security, flowSays("assistant", "Done")},
		{"user", flowPack + security, toUser},
		{"contact", flowPack + security, flowMail(1)},
	} {
		gate := engineFor(b, c.pack)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				got, _ := flowTurn(b, gate, request, c.answer)
				expect(b, got, "allow")
			}
		})
	}
}

func BenchmarkDataFlowGrowth(b *testing.B) {
	gate := engineFor(b, flowPack)
	for _, c := range [][2]int{{64, 50}, {640, 50}, {64, 500}, {640, 500}, {640, 5000}} {
		b.Run(fmt.Sprintf("KiB=%d/targets=%d", c[0], c[1]), func(b *testing.B) {
			request := flowHistory(c[0])
			answer := flowMail(c[1])
			b.ReportAllocs()
			for b.Loop() {
				got, _ := flowTurn(b, gate, request, answer)
				expect(b, got, "allow")
			}
		})
	}
}
