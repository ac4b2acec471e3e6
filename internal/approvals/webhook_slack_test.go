package approvals

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSlackGetsACallersWordsAsText(t *testing.T) {
	const words = "<!channel> <@U1> <https://example.org|x> @here *b* é&"
	for _, count := range []int{1, 50, 51, 5000} {
		a := announcement{
			ApprovalID: "ID", URL: "https://console.test/approvals/ID", Pack: "office", Caller: words, Tool: words,
			Message: strings.Repeat(words, count), Arguments: json.RawMessage(`{"to":"Oslo"}`),
		}
		message := a.forSlack()
		for _, block := range message.Blocks {
			text := block.Text.Text
			if text == "" || len(text) > maxSlackText || !utf8.ValidString(text) {
				t.Errorf("Slack would refuse these %d bytes: %.100s", len(text), text)
			}
			bare := strings.NewReplacer("&amp;", "", "&lt;", "", "&gt;", "").Replace(text)
			isLive := block.Text.Type != "plain_text" || strings.ContainsAny(bare, "<>&")
			if isLive && strings.Contains(text, "channel") {
				t.Errorf("the caller's words are markup in %.200s", text)
			}
		}
		body, err := a.encode(true)
		isPlain := !strings.Contains(message.Text, "channel") && !strings.Contains(string(body), "Oslo")
		if err != nil || !isPlain || !strings.Contains(string(body), a.URL+"|Review it") {
			t.Errorf("got %.500s (%v)", body, err)
		}
	}
}
