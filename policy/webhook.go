package policy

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

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/outbound"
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

// announce tells the pack's webhook of an approval, which is in the store whatever comes of that.
func (e *Engine) announce(pack *Pack, asked *decision.Approval) {
	hook := pack.chain.Webhook()
	if hook == nil || e.options.Offline {
		return
	}
	a := announcement{
		ApprovalID: asked.ID, Pack: asked.Pack, Caller: cmp.Or(asked.Caller, identity.Anonymous),
		Tool: asked.Tool, Arguments: asked.Arguments, Expires: asked.Expires,
	}
	where := "toolgate approvals show " + asked.ID
	if console := e.options.ConsoleURL; console != "" {
		a.URL = strings.TrimSuffix(console, "/") + "/approvals/" + asked.ID
		where = a.URL
	}
	a.Text = fmt.Sprintf("`%s` asks to call `%s`. Review it: %s", inert.Replace(dialect.Quoted(a.Caller)), inert.Replace(dialect.Quoted(a.Tool)), where)
	e.persist(asked.ID, func(ctx context.Context) error {
		a.Sent = e.options.Now()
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
