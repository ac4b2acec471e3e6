package engine_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/testutil/secrettest"
	"toolgate.example/toolgate/policy/decision"
)

// editOf returns the edited body, if there is one. It must parse if the original did.
func editOf(t *testing.T, e *engine.Engine, request *engine.Request) (edited string, ok bool) {
	t.Helper()
	wasValid := json.Valid(request.Body)
	answer := e.Check(t.Context(), request)
	if answer.Code == decision.InternalError {
		t.Fatalf("got %+v", answer.Decision)
	}
	if !answer.Allowed() || answer.Body == nil {
		return "", false
	}
	if wasValid && !json.Valid(answer.Body) {
		t.Fatalf("the edit does not parse: %s", answer.Body)
	}
	return string(answer.Body), true
}

// hasInOrder reports whether the pieces are in the text, one after the other.
func hasInOrder(text string, pieces []string) bool {
	for _, piece := range pieces {
		var found bool
		_, text, found = strings.Cut(text, piece)
		if !found {
			return false
		}
	}
	return true
}

func FuzzRemoval(f *testing.F) {
	e := engineOf(f, removing, engine.Options{})
	for _, name := range slices.Sorted(maps.Keys(removals)) {
		before, _ := beforeAndAfter(removals[name])
		f.Add(before)
	}
	// This is all that a removal ever writes.
	choiceOfNone := strings.NewReplacer(`"none"`, "", `{"mode":"NONE"}`, "")
	f.Fuzz(func(t *testing.T, body string) {
		edited, ok := editOf(t, e, editable(body))
		if !ok {
			return
		}
		if !hasInOrder(body, strings.Split(choiceOfNone.Replace(edited), "")) {
			t.Fatalf("the edit adds something: %s", edited)
		}
		var before, after map[string]json.RawMessage
		if json.Unmarshal([]byte(body), &before) == nil && json.Unmarshal([]byte(edited), &after) == nil {
			for _, key := range []string{"n", "message", "assistant_id"} { // the seeds' members that offer no tool
				if string(before[key]) != string(after[key]) {
					t.Fatalf("the edit changes %s: %s", key, edited)
				}
			}
		}
		if again := e.Check(t.Context(), editable(edited)); !again.Allowed() || again.Body != nil {
			t.Fatalf("%s still offers a refused tool: %+v", edited, again.Decision)
		}
	})
}

// A placeholder that stands for a number brings its own quotes.
var placeholders = regexp.MustCompile(`(\\*")?\[redacted:[a-z0-9_-]+:\d+\](\\*")?`)

func FuzzRedaction(f *testing.F) {
	e := engineOf(f, redacting+"    detect: [secrets, email, phone, card, iban]\n", engine.Options{})
	for _, name := range slices.Sorted(maps.Keys(redactions)) {
		f.Add(strings.NewReplacer("‹›", ticket, "▮", "ann@mail.org").Replace(redactions[name]))
	}
	f.Add(prompt(`DB_PASSWORD=\"k8Fq2\\u0041x9Lm\" {\"card\":4532015112830366} postgres://a:Zq81kkP0@db/`))
	secret := secrettest.GitHub(1).Value
	f.Fuzz(func(t *testing.T, text string) {
		quoted, _ := json.Marshal(text + " " + secret + " " + text) // A string always encodes.
		for _, body := range []string{text, `{"messages":[{"role":"user","content":` + string(quoted) + `}]}`} {
			edited, ok := editOf(t, e, toVendor(body))
			if body != text && (!ok || strings.Contains(edited, " "+secret+" ")) {
				t.Fatalf("the secret in a prompt is not replaced: %s", edited)
			}
			kept := placeholders.Split(edited, -1)
			if !strings.HasPrefix(body, kept[0]) || !strings.HasSuffix(body, kept[len(kept)-1]) || !hasInOrder(body, kept) {
				t.Fatalf("more than values changed: %s", edited)
			}
		}
	})
}
