package rules

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/outbound"
	"toolgate.example/toolgate/internal/strictjson"
)

const maxReason = 500

// An answer is the validator's verdict on a request's tools.
type answer struct {
	valid  bool
	reason string
}

// A validatorClient posts questions to the validator.
type validatorClient struct {
	endpoint string
	secret   string
	ready    bool // the secret, if there should be one, is there
	timeout  time.Duration
}

func (c *validatorClient) ask(ctx context.Context, payload string) (answer, error) {
	if !c.ready {
		return answer{}, errors.New("the environment variable in secret_key_ref is not set")
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	header := http.Header{"Content-Type": {"application/json"}}
	if c.secret != "" {
		header.Set("Authorization", "Bearer "+c.secret)
	}
	body, err := outbound.Fetch(ctx, http.MethodPost, c.endpoint, header, payload)
	if err != nil {
		return answer{}, err
	}
	reply, ok := readAnswer(string(body))
	if !ok {
		return answer{}, errors.New(`its answer has no boolean "valid", at the top or in choices[0].message.content`)
	}
	if c.secret != "" {
		reply.reason = strings.ReplaceAll(reply.reason, c.secret, "[secret]")
	}
	shortened := reply.reason[:min(len(reply.reason), maxReason)]
	reply.reason = strings.Clone(strings.ToValidUTF8(shortened, ""))
	return reply, nil
}

// readAnswer finds the answer at the top of a body, or else in a chat completion's first choice.
func readAnswer(text string) (reply answer, ok bool) {
	body, err := strictjson.ParseString(text)
	if err != nil {
		return answer{}, false
	}
	valid, err := body.Get("valid")
	if err != nil || valid.Raw != "" {
		return readVerdict(body)
	}
	content, err := strictjson.ParseString(withoutFence(firstChoice(body)))
	if err != nil {
		return answer{}, false
	}
	return readVerdict(content)
}

// readVerdict reads {"valid", "reason"}.
func readVerdict(verdict strictjson.Value) (reply answer, ok bool) {
	valid, err := verdict.Get("valid")
	if err != nil {
		return answer{}, false
	}
	reason, err := verdict.Get("reason")
	if err != nil {
		return answer{}, false
	}
	isBoolean := valid.Raw == "true" || valid.Raw == "false"
	return answer{valid: valid.Raw == "true", reason: reason.Text()}, isBoolean
}

// firstChoice is the text of a chat completion, or "" if it has none that is unambiguous.
func firstChoice(completion strictjson.Value) string {
	choices, err := completion.Get("choices")
	if err != nil {
		return ""
	}
	for _, choice := range choices.Elements() {
		message, err := choice.Get("message")
		if err != nil {
			return ""
		}
		content, err := message.Get("content")
		if err != nil {
			return ""
		}
		return content.Text()
	}
	return ""
}

// withoutFence takes off the Markdown code fence that a model may put around JSON.
func withoutFence(content string) string {
	inner, opens := strings.CutPrefix(strings.TrimSpace(content), "```")
	inner, closes := strings.CutSuffix(inner, "```")
	if !opens || !closes {
		return content
	}
	return strings.TrimLeft(inner, "jsonJSON")
}
