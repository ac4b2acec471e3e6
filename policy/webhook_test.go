package policy_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

type hookPost struct {
	signature string
	body      []byte
}

// startHook answers with the statuses in turn, and then with 200. It returns a pack that posts to it.
func startHook(t *testing.T, statuses ...int) (pack string, posts chan hookPost) {
	t.Setenv("HOOK_KEY", "hook secret")
	posts = make(chan hookPost, 16)
	answers := make(chan int, len(statuses))
	for _, status := range statuses {
		answers <- status
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		select {
		case status := <-answers:
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
		default:
		}
		if r.URL.Path != "/hook" {
			t.Errorf("a redirect to %s was followed", r.URL.Path)
		}
		posts <- hookPost{r.Header.Get("X-Toolgate-Signature"), body}
	}))
	t.Cleanup(server.Close)
	return approvalWith("") + "    webhook: {endpoint: '" + server.URL + "/hook', secret_key_ref: {env: HOOK_KEY}}", posts
}

func nextPost(t *testing.T, posts chan hookPost) hookPost {
	t.Helper()
	select {
	case post := <-posts:
		return post
	case <-time.After(30 * time.Second):
		t.Fatal("no webhook came")
		return hookPost{}
	}
}

func TestAWebhookIsSignedAndSentOnce(t *testing.T) {
	pack, posts := startHook(t)
	a := agentWith(t, policy.Options{ConsoleURL: "https://console.test/"}, pack).as("`<!channel>")
	id := a.call(hello, waitsForPerson).ApprovalID
	a.call(hello, waitsForPerson)
	post := nextPost(t, posts)
	signature := hmac.New(sha256.New, []byte("hook secret"))
	signature.Write(post.body)
	if post.signature != "sha256="+hex.EncodeToString(signature.Sum(nil)) {
		t.Errorf("the signature is %q", post.signature)
	}
	var got struct {
		Text, URL, Pack, Caller, Tool string
		Arguments                     json.RawMessage
		ID                            string    `json:"approval_id"`
		Expires                       time.Time `json:"expires_at"`
		Sent                          time.Time `json:"sent_at"`
	}
	if err := json.Unmarshal(post.body, &got); err != nil || got.ID != id || got.URL != "https://console.test/approvals/"+id ||
		got.Pack != "pack" || got.Caller != a.caller || got.Tool != "send" || string(got.Arguments) != hello || got.Expires.Sub(got.Sent) != 15*time.Minute {
		t.Errorf("got %s (%v)", post.body, err)
	}
	a.says(got.Text, got.URL)
	if strings.ContainsAny(got.Text, "<>") || strings.Count(got.Text, "`") != 4 || strings.Contains(got.Text, "hello") {
		t.Errorf("the caller's words are live in %s", got.Text)
	}
	a.engine.Close()
	if len(posts) > 0 {
		t.Error("the repeat was announced too")
	}
}

func TestACallWithNoArgumentsIsAnnounced(t *testing.T) {
	pack, posts := startHook(t)
	for way, arguments := range map[string]string{overREST: "", overMCP: "null", overDispatch: `""`} {
		a := agentFor(t, way, pack)
		a.call(arguments, waitsForPerson)
		a.says(string(nextPost(t, posts).body), `"arguments":{}`)
	}
}

func TestAFailingWebhookLosesNoApproval(t *testing.T) {
	pack, posts := startHook(t, http.StatusTemporaryRedirect, http.StatusInternalServerError)
	silenceLog(t)
	a := agentFor(t, overMCP, pack)
	id := a.call(hello, waitsForPerson).ApprovalID
	a.says(string(nextPost(t, posts).body), id)
	a.says(string(nextPost(t, posts).body), id)
	a.approve(id)
	a.call(hello, "allow")
}

func TestNoWebhookIsSentOfflineOrInShadow(t *testing.T) {
	pack, posts := startHook(t)
	offline := agentWith(t, policy.Options{Offline: true}, pack)
	shadow := agentFor(t, overMCP, "pack: {mode: shadow}\n"+pack)
	offline.call(hello, waitsForPerson)
	shadow.call(hello, "approval_required shadow")
	offline.engine.Close()
	shadow.engine.Close()
	if len(posts) > 0 {
		t.Errorf("got %s", (<-posts).body)
	}
}
