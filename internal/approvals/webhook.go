package approvals

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/outbound"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An announcement is the body of a webhook. Chat tools show its Text.
type announcement struct {
	Text       string          `json:"text"`
	ApprovalID string          `json:"approval_id"`
	URL        string          `json:"url,omitempty"`
	Pack       string          `json:"pack"`
	Caller     string          `json:"caller"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments"`
	Message    string          `json:"message,omitempty"`
	Expires    time.Time       `json:"expires_at"`
	Sent       time.Time       `json:"sent_at"`
}

// chatEscaper keeps a caller's words from becoming a link or a mention in a chat.
var chatEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")

func (w *Webhooks) newAnnouncement(asked *decision.Approval) *announcement {
	a := &announcement{
		ApprovalID: asked.ID,
		Pack:       asked.Pack,
		Caller:     cmp.Or(asked.Caller, tool.Anonymous),
		Tool:       asked.Tool,
		Arguments:  asked.Arguments,
		Message:    asked.Message,
		Expires:    asked.Expires,
		Sent:       w.service.Now(),
	}
	if w.consoleURL != "" {
		a.URL = strings.TrimSuffix(w.consoleURL, "/") + "/approvals/" + asked.ID
	}
	caller := chatEscaper.Replace(tool.Quoted(a.Caller))
	name := chatEscaper.Replace(tool.Quoted(a.Tool))
	where := cmp.Or(a.URL, "toolgate approvals show "+asked.ID)
	a.Text = fmt.Sprintf("`%s` asks to call `%s`. Review it: %s", caller, name, where)
	return a
}

func (a *announcement) encode(isSlack bool) ([]byte, error) {
	if isSlack {
		return json.Marshal(a.forSlack())
	}
	return json.Marshal(a)
}

// post announces an approval once, signed if there is a secret. Its error never quotes the address.
func (w *Webhooks) post(hook *rules.Webhook, asked *decision.Approval) error {
	body, err := w.newAnnouncement(asked).encode(hook.IsSlack)
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if hook.Secret != "" {
		signature := hmac.New(sha256.New, []byte(hook.Secret))
		signature.Write(body)
		header.Set("X-Toolgate-Signature", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
	}
	ctx, cancel := context.WithTimeout(context.Background(), postTimeout)
	defer cancel()
	_, err = outbound.Fetch(ctx, http.MethodPost, hook.Endpoint, header, string(body))
	return err
}
