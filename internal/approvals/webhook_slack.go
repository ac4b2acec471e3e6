package approvals

import (
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

// maxSlackText is the most characters that Slack takes in one text object.
const maxSlackText = 3000

// slackEscaper covers the three characters with which Slack writes links and mentions.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// A slackMessage is the body for one of Slack's incoming webhooks.
type slackMessage struct {
	Text        string       `json:"text"` // for notifications; it is markup, so it has none of a caller's words
	Blocks      []slackBlock `json:"blocks"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitempty"`    // only with plain_text
	Verbatim bool   `json:"verbatim,omitempty"` // only with mrkdwn
}

// forSlack leaves out the arguments, since a channel has more readers than the tool has approvers.
func (a *announcement) forSlack() slackMessage {
	blocks := []slackBlock{plainSection(fmt.Sprintf("%s asks to call %s, under the pack %s.", tool.Quoted(a.Caller), tool.Quoted(a.Tool), a.Pack))}
	if a.Message != "" {
		blocks = append(blocks, plainSection(a.Message))
	}
	where := "Review it with `toolgate approvals show " + a.ApprovalID + "`"
	if a.URL != "" {
		where = "<" + slackEscaper.Replace(a.URL) + "|Review it>"
	}
	deadline := fmt.Sprintf("<!date^%d^{date_short_pretty} at {time}|%s>", a.Expires.Unix(), a.Expires.UTC().Format("2006-01-02 15:04 UTC"))
	footer := slackText{Type: "mrkdwn", Text: where + ". It expires " + deadline + ".", Verbatim: true}
	return slackMessage{Text: "A call waits for approval: " + a.ApprovalID, Blocks: append(blocks, slackBlock{Type: "section", Text: footer})}
}

// plainSection shows text as it is, cut to Slack's limit, and never within a character or an escape.
func plainSection(text string) slackBlock {
	const ellipsis = "…"
	var escaped strings.Builder
	for _, character := range text {
		next := slackEscaper.Replace(string(character))
		if escaped.Len()+len(next) > maxSlackText-len(ellipsis) {
			escaped.WriteString(ellipsis)
			break
		}
		escaped.WriteString(next)
	}
	return slackBlock{Type: "section", Text: slackText{Type: "plain_text", Text: escaped.String(), Emoji: new(false)}}
}
