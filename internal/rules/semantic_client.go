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

type answer struct {
	valid  bool
	reason string
}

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
	reply, ok := readAnswer(string(body), true)
	if !ok {
		return answer{}, errors.New(`its answer has no boolean "valid", at the top or in choices[0].message.content`)
	}
	if c.secret != "" {
		reply.reason = strings.ReplaceAll(reply.reason, c.secret, "[secret]")
	}
	reply.reason = strings.Clone(strings.ToValidUTF8(reply.reason[:min(len(reply.reason), maxReason)], ""))
	return reply, nil
}

func readAnswer(text string, mayBeChat bool) (reply answer, ok bool) {
	body, err := strictjson.ParseString(text)
	get := func(object strictjson.Value, key string) (member strictjson.Value) {
		if err == nil {
			member, err = object.Get(key)
		}
		return member
	}
	if valid := get(body, "valid"); valid.Raw != "" || !mayBeChat {
		reply = answer{valid.Raw == "true", get(body, "reason").Text()}
		return reply, err == nil && (reply.valid || valid.Raw == "false")
	}
	for _, choice := range get(body, "choices").Elements() {
		return readAnswer(withoutFence(get(get(choice, "message"), "content").Text()), false)
	}
	return answer{}, false
}

func withoutFence(content string) string {
	inner, opens := strings.CutPrefix(strings.TrimSpace(content), "```")
	inner, closes := strings.CutSuffix(inner, "```")
	if !opens || !closes {
		return content
	}
	return strings.TrimLeft(inner, "jsonJSON")
}
