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
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/retry"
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

// Webhooks posts approvals on a queue of its own, so that an endpoint which
// is down delays no write to the ledger.
type Webhooks struct {
	consoleURL string
	now        func() time.Time
	queue      *retry.Queue
}

// NewWebhooks links each post to the console, if consoleURL is set.
func NewWebhooks(consoleURL string, now func() time.Time) *Webhooks {
	return &Webhooks{consoleURL: consoleURL, now: now, queue: retry.NewQueue("webhook")}
}

// Close waits for the posts that are under way.
func (w *Webhooks) Close() { w.queue.Close() }

// Announce tells the pack's webhook of an approval, which is in the store whatever comes of that.
func (w *Webhooks) Announce(p *pack.Pack, asked *decision.Approval) {
	hook := p.Chain().Webhook()
	if hook == nil {
		return
	}
	a := w.newAnnouncement(asked)
	w.queue.Go(asked.ID, func(ctx context.Context) error {
		a.Sent = w.now()
		return post(ctx, hook.Endpoint, hook.Secret, a)
	})
}

func (w *Webhooks) newAnnouncement(asked *decision.Approval) *announcement {
	a := &announcement{
		ApprovalID: asked.ID,
		Pack:       asked.Pack,
		Caller:     cmp.Or(asked.Caller, tool.Anonymous),
		Tool:       asked.Tool,
		Arguments:  asked.Arguments,
		Message:    asked.Message,
		Expires:    asked.Expires,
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

// post sends an announcement once, signed if there is a secret.
func post(ctx context.Context, endpoint, secret string, a *announcement) error {
	body, err := json.Marshal(a)
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if secret != "" {
		signature := hmac.New(sha256.New, []byte(secret))
		signature.Write(body)
		header.Set("X-Toolgate-Signature", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
	}
	if _, err := outbound.Fetch(ctx, http.MethodPost, endpoint, header, string(body)); err != nil {
		return fmt.Errorf("the approval webhook: %w", err)
	}
	return nil
}
