package identity

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/tool"
)

const issuerName = "https://id.example.org"

var start = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// claims are valid for a day from start. A nil change removes a claim.
func claims(changes object) object {
	all := object{"iss": issuerName, "aud": "tools", "sub": "ada", "exp": start.Add(24 * time.Hour).Unix()}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, claim any) bool { return claim == nil })
	return all
}

func segment(value any) string {
	return base64.RawURLEncoding.EncodeToString(must(json.Marshal(value)))
}

func static(jwks string) *Keys { return must(StaticKeys([]byte(jwks))) }

func trusting(keys *Keys) Config {
	return Config{JWT: &JWT{Issuer: issuerName, Audiences: []string{"tools", "agents"}, Header: "Authorization", Keys: keys}}
}

func bearing(token string) Evidence {
	return Evidence{Header: http.Header{"Authorization": {"Bearer " + token}}}
}

func wantCaller(t *testing.T, i *Identifier, e Evidence, now time.Time, id string) tool.Caller {
	t.Helper()
	caller, err := i.Identify(t.Context(), e, now)
	if err != nil || caller.ID != id {
		t.Errorf("got caller %q and error %v, want %q", caller.ID, err, id)
	}
	return caller
}

func wantError(t *testing.T, i *Identifier, e Evidence, now time.Time, kind error, cause string) {
	t.Helper()
	caller, err := i.Identify(t.Context(), e, now)
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) || caller.ID != "" {
		t.Fatalf("got caller %q and error %v, want %q with %q", caller.ID, err, kind, cause)
	}
	for _, secret := range []string{"eyJ", "127.0.0.1", "hunter2"} {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("the error quotes a token or an address: %v", err)
		}
	}
}
