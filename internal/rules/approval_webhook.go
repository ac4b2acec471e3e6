package rules

import (
	"net/url"

	"toolgate.example/toolgate/internal/packfile"
)

type webhookSettings struct {
	Endpoint    packfile.At[string] `key:"endpoint" about:"The URL to post to."`
	EndpointRef *secretRef          `key:"endpoint_ref" about:"In place of endpoint, for a URL that is itself a secret."`
	Format      packfile.At[string] `key:"format" enum:"json,slack" about:"slack fits Slack's incoming webhooks, and leaves out the arguments. By default, json."`
	Secret      *secretRef          `key:"secret_key_ref" about:"The key that signs each post."`
}

// A Webhook is told of each approval that is asked for.
type Webhook struct {
	Endpoint, Secret string // neither is ever logged or stored
	IsSlack          bool
}

// webhook passes over a variable that is not set, since a server does not start without it.
func (l *Loader) webhook(written packfile.At[webhookSettings]) *Webhook {
	if !written.IsSet() {
		return nil
	}
	settings := &written.Value
	hook := &Webhook{IsSlack: settings.Format.Value == "slack"}
	hook.Secret, _ = l.secret(settings.Secret)
	switch {
	case settings.Endpoint.IsSet() == (settings.EndpointRef != nil):
		l.File.Errorf(written.Position, "webhook needs one of endpoint and endpoint_ref")
	case settings.Endpoint.IsSet():
		hook.Endpoint = l.endpoint(settings.Endpoint).String()
	default:
		hook.Endpoint = l.secretEndpoint(settings.EndpointRef)
	}
	return hook
}

func (l *Loader) secretEndpoint(ref *secretRef) string {
	value, _ := l.secret(ref)
	address, err := url.Parse(value)
	if value != "" && (err != nil || !isWebAddress(address)) {
		l.File.Errorf(ref.Env.Position, "the environment variable %s must hold a URL that starts with https:// or http://", ref.Env.Value)
	}
	return value
}

// Webhook returns the pack's webhook for approvals, or nil.
func (c *Chain) Webhook() *Webhook { return c.approval.webhook }
