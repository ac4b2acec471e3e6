package cases

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

func TestTheValidatorIsAskedUnlessACaseAnswersAndNoWebhookIsSent(t *testing.T) {
	var hooks, questions atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hook" {
			hooks.Add(1)
		} else {
			questions.Add(1)
		}
		fmt.Fprint(w, `{"valid": false, "reason": "it is a shell"}`)
	}))
	defer server.Close()
	t.Setenv("HOOK_KEY", "made-up")
	folder := t.TempDir()
	for name, content := range map[string]string{
		"pack.yaml": fmt.Sprintf(`policy:
  tool-validation: {declared_tools: [pay], semantic_validation: {enabled: true, cache_ttl: 1h, endpoint: "%[1]s/judge"}}
  approval: {tools: {pay: {wait: 20s}}, webhook: {endpoint: "%[1]s/hook", secret_key_ref: {env: HOOK_KEY}}}`, server.URL),
		"pack_given_test.yaml": `
validator: valid
cases:
  - {offer: pay, expect: allow}
  - {offer: shell, expect: undeclared_tool}
  - steps:
      - {offer: pay, prompt: again, validator: error, expect: semantic_error}
      - {do: repeat, validator: invalid, expect: {code: semantic_rejected, message: the case says so}}
      - {do: repeat, validator: live, expect: {code: semantic_rejected, message: it is a shell}}
      - {do: repeat, validator: valid, expect: allow}`,
		"pack_test.yaml": `
- {offer: pay, expect: {code: semantic_rejected, message: it is a shell}}
- {call: pay, caller: clerk, expect: pending}`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, result := range run(t, folder).Results {
		if result.Failure != nil {
			t.Errorf("%s: %+v", result.Name, *result.Failure)
		}
	}
	if questions.Load() != 1 { // the second live question is answered from the cache
		t.Errorf("the validator got %d questions", questions.Load())
	}
	if hooks.Load() > 0 { // closing the engine has waited for any
		t.Error("a webhook was sent")
	}
}
