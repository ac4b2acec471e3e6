package policy_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

func TestAWebhooksAddressMayBeASecret(t *testing.T) {
	pack, posts := startHook(t)
	_, address, _ := strings.Cut(pack, "endpoint: '")
	address, _, _ = strings.Cut(address, "'")
	t.Setenv("HOOK_URL", address+"\n")
	a := agentFor(t, overMCP, approvalWith("")+"    webhook: {endpoint_ref: {env: HOOK_URL}, format: slack}")
	id := a.call(hello, waitsForPerson).ApprovalID
	a.says(string(nextPost(t, posts).body), `"type":"plain_text"`)
	a.approve(id)

	t.Setenv("NO_URL", "hooks.example.org/secret")
	webhook := approvalWith("") + "    webhook: "
	expectProblems(t, map[string]string{
		webhook + "{endpoint_ref: {env: NO_URL}}":                               "NO_URL must hold a URL",
		webhook + "{endpoint_ref: {env: UNSET_URL}}":                            "UNSET_URL is not set",
		webhook + "{endpoint_ref: {env: HOOK_URL}, endpoint: 'https://a.test'}": "one of endpoint and endpoint_ref",
		webhook + "{endpoint_ref: {env: HOOK_URL}, format: teams}":              "slack",
	})
}

func TestRetryAfterOutlivesTheProcess(t *testing.T) {
	silenceLog(t)
	tries := make(chan hookPost, 16)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "300")
		w.WriteHeader(http.StatusTooManyRequests)
		tries <- hookPost{}
	}))
	defer hook.Close()
	pack := approvalWith("") + "    webhook: {endpoint: '" + hook.URL + "'}"
	options := policy.Options{Store: filepath.Join(t.TempDir(), "toolgate.db")}

	first := engineWith(t, options, "pack.yaml", pack)
	expectAnswer(t, application{first, "agent"}.ask("send", "k"), "approval_required")
	nextPost(t, tries)
	first.Close()
	time.Sleep(1100 * time.Millisecond) // past the first backoff
	engineWith(t, options, "pack.yaml", pack).Close()
	if len(tries) > 0 {
		t.Error("a try came before Retry-After")
	}
}
