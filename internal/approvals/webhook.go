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

// An announcement has "text", which is what chat tools show of a webhook.
type announcement struct {
	Text       string          `json:"text"`
	ApprovalID string          `json:"approval_id"`
	URL        string          `json:"url,omitempty"`
	Pack       string          `json:"pack"`
	Caller     string          `json:"caller"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments"`
	Expires    time.Time       `json:"expires_at"`
	Sent       time.Time       `json:"sent_at"`
}

// inert keeps a caller's words from becoming a link or a mention in a chat.
var inert = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")

// Webhooks posts approvals on a queue of its own, so that an endpoint which
// is down delays no write to the ledger.
type Webhooks struct {
	consoleURL string
	now        func() time.Time
	queue      *retry.Queue
}

// NewWebhooks links each post to the console, if consoleURL is set.
func NewWebhooks(consoleURL string, now func() time.Time) *Webhooks {
	return &Webhooks{consoleURL: consoleURL, now: now, queue: retry.NewQueue("webhooks")}
}

// Close waits for the posts that are under way.
func (w *Webhooks) Close() { w.queue.Close() }

// Announce tells the pack's webhook of an approval, which is in the store whatever comes of that.
func (w *Webhooks) Announce(p *pack.Pack, asked *decision.Approval) {
	hook := p.Chain().Webhook()
	if hook == nil {
		return
	}
	a := announcement{
		ApprovalID: asked.ID, Pack: asked.Pack, Caller: cmp.Or(asked.Caller, tool.Anonymous),
		Tool: asked.Tool, Arguments: asked.Arguments, Expires: asked.Expires,
	}
	where := "toolgate approvals show " + asked.ID
	if console := w.consoleURL; console != "" {
		a.URL = strings.TrimSuffix(console, "/") + "/approvals/" + asked.ID
		where = a.URL
	}
	a.Text = fmt.Sprintf("`%s` asks to call `%s`. Review it: %s", inert.Replace(tool.Quoted(a.Caller)), inert.Replace(tool.Quoted(a.Tool)), where)
	w.queue.Go(asked.ID, func(ctx context.Context) error {
		a.Sent = w.now()
		body, err := json.Marshal(a)
		header := http.Header{"Content-Type": {"application/json"}}
		if signature := hmac.New(sha256.New, []byte(hook.Secret)); hook.Secret != "" {
			signature.Write(body)
			header.Set("X-Toolgate-Signature", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
		}
		if err == nil {
			_, err = outbound.Fetch(ctx, http.MethodPost, hook.Endpoint, header, string(body))
		}
		if err != nil {
			return fmt.Errorf("the approval webhook: %w", err)
		}
		return nil
	})
}
