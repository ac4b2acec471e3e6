package rules

import (
	"net/url"
	"os"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
)

// endpoint checks the URL of an outside service. It returns an empty URL for one that is missing or wrong.
func (l *Loader) endpoint(written packfile.At[string]) *url.URL {
	if !written.IsSet() {
		return &url.URL{}
	}
	address, err := url.Parse(written.Value)
	if err != nil || !isWebAddress(address) {
		l.File.Errorf(written.Position, "endpoint must be a URL that starts with https:// or http://")
		return &url.URL{}
	}
	return address
}

func isWebAddress(address *url.URL) bool {
	return (address.Scheme == "https" || address.Scheme == "http") && address.Host != ""
}

type secretRef struct {
	Env packfile.At[string] `key:"env" is:"required" about:"The environment variable that holds the secret."`
}

// secret reads the secret for an endpoint. It reports false if the pack names a variable that is not set.
func (l *Loader) secret(ref *secretRef) (value string, ok bool) {
	if ref == nil || !ref.Env.IsSet() {
		return "", true
	}
	// A secret that came from a file often ends in a newline.
	value = strings.TrimSpace(os.Getenv(ref.Env.Value))
	if value != "" {
		return value, true
	}
	l.File.Warnf(ref.Env.Position, "the environment variable %s is not set; serve will not start without it", ref.Env.Value)
	l.UnsetSecrets = append(l.UnsetSecrets, packfile.Problem{
		Position: ref.Env.Position,
		Message:  "the environment variable " + ref.Env.Value + " is not set; set it to the secret",
	})
	return "", false
}
