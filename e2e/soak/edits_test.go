package soak_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/testutil/secrettest"
)

// secret is in prompts, in arguments and in every result, and is to get no further.
var secret = secrettest.GitHub(1)

var placeholder = "[redacted:" + secret.Kind + ":1]"

// holds also finds a value at each alignment of base64, in which a store keeps results.
func holds(text, value string) bool {
	for skip := range 3 {
		whole := (len(value) - skip) / 3 * 3
		if strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(value[skip:skip+whole]))) {
			return true
		}
	}
	return strings.Contains(text, value)
}

func (y *tally) wantNoSecret(place, text string) {
	if holds(text, secret.Value) {
		y.fail(leak, "to %s", place)
	}
}

func digest(body string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(body))) }

// wantEdited sends one body, and has the upstream check that it gets the other.
func (v visit) wantEdited(r request, want string) {
	v.wantBody(r.by(editingHTTP).with(digestHeader, digest(want)), plainAnswer)
}

func (v visit) secretPrompt(size int) request {
	r := v.offer(size, "sql", "")
	r.body = strings.Replace(r.body, `"}],"tools"`, " "+secret.Value+`"}],"tools"`, 1)
	return r
}

func (v visit) redactedPrompt(size int) {
	r := v.secretPrompt(size)
	v.wantEdited(r, strings.Replace(r.body, secret.Value, placeholder, 1))
}

func (v visit) uneditablePrompt() {
	v.forbidden(v.secretPrompt(0).by(notEditingHTTP), "sensitive_data")
}

func (v visit) removedOffer() {
	r := v.offer(0, "sql", "")
	want := r.body
	r.body = strings.Replace(r.body, `"tools":[`, `"tools":[{"type":"function","function":{"name":"shell"}},`, 1)
	v.wantEdited(r, want)
}

// forcedOffer is one that no removal can mend.
func (v visit) forcedOffer(size int) {
	r := v.offer(size, "shell", "")
	r.body = `{"tool_choice":{"type":"function","function":{"name":"shell"}},` + r.body[1:]
	v.forbidden(r, "undeclared_tool")
}

func (v visit) redactedResult() {
	r := v.call(v.caller(), "read", fmt.Sprint("reading ", v.number), 1)
	isRedacted := func(a answer) bool { return r.hasReceipt(a) && strings.Contains(a.body, placeholder) }
	if _, served := v.ordinary(r, isRedacted); served {
		v.succeeded()
	}
}

func (v visit) secretArgument() {
	r := v.payment()
	r.body = strings.Replace(r.body, `"order"`, `"note":"`+secret.Value+`","order"`, 1)
	v.forbidden(r, "sensitive_data")
}

// judgeWhatIsKept looks for the secret in the stores, the history and the logs.
func (s *soak) judgeWhatIsKept() {
	for place, text := range map[string]string{"the store": s.store.contents(), "the files of stdio": filesIn(s.t, s.stdioState)} {
		s.wantNoSecret(place, text)
		if !holds(text, placeholder) {
			s.fail(neverHappened, "a redacted result in %s", place)
		}
	}
	header := http.Header{"Authorization": {"Bearer " + adminToken}}
	history := exchange(s.t.Context(), http.MethodGet, "http://"+s.steady.admin+"/api/history?limit=1000", header, "")
	s.wantNoSecret("the history", history.body)
}
