package policy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

type judge struct {
	url   string
	calls atomic.Int32
	last  atomic.Pointer[[2]string] // the authorization header and the body
}

func startJudge(t *testing.T, answer http.HandlerFunc) *judge {
	t.Helper()
	j := &judge{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		j.calls.Add(1)
		j.last.Store(&[2]string{r.Header.Get("Authorization"), string(body)})
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	j.url = server.URL
	return j
}

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func hangs(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func judgedBy(endpoint, more string) string {
	return fmt.Sprintf("policy: {tool-validation: {declared_tools: [a, b], schemas: {a: {type: object}}, "+
		"semantic_validation: {enabled: true, endpoint: %q, %s}}}", endpoint, more)
}

func TestValidatorAnswers(t *testing.T) {
	chat := func(content string) string { return fmt.Sprintf(`{"choices":[{"message":{"content":%q}}]}`, content) }
	for answer, want := range map[string]string{
		`{"valid":true}`:                        "allow",
		chat(`{"valid":true}`):                  "allow",
		chat("```json\n{\"valid\": true}\n```"): "allow",
		`{"valid":false}`:                       "semantic_rejected",
		chat(`{"valid":false}`):                 "semantic_rejected",
		`{"valid":"true"}`:                      "semantic_error",
		`{"valid":1}`:                           "semantic_error",
		`{"valid":true,"valid":false}`:          "semantic_error",
		`{"Valid":true}`:                        "semantic_error",
		`{"valid":true`:                         "semantic_error",
		`{"choices":[]}`:                        "semantic_error",
		chat("It is valid."):                    "semantic_error",
		chat(chat(`{"valid":true}`)):            "semantic_error",
		"":                                      "semantic_error",
	} {
		t.Run(answer, func(t *testing.T) {
			d := post(engineFor(t, judgedBy(startJudge(t, says(answer)).url, "")), offer("a"))
			expect(t, d, want)
			if d.Details.SemanticValidated != d.Allowed() {
				t.Errorf("details: %+v", d.Details)
			}
		})
	}
}

func TestValidatorFailuresBlock(t *testing.T) {
	willing := startJudge(t, says(`{"valid":true}`))
	for name, handler := range map[string]http.HandlerFunc{
		"status": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"valid":true}`, http.StatusInternalServerError)
		},
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, willing.url, http.StatusTemporaryRedirect)
		},
		"reset":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"timeout": hangs,
	} {
		d := post(engineFor(t, judgedBy(startJudge(t, handler).url+"?key=hush", "timeout_ms: 100")), offer("a"))
		if outcome(d) != "semantic_error" || strings.Contains(fmt.Sprint(d), "hush") {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestValidatorGivesUpBeforeTheProxyDoes(t *testing.T) {
	engine := engineFor(t, judgedBy(startJudge(t, hangs).url, "timeout_ms: 60000"))
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	d := engine.Check(ctx, policy.Request{Body: []byte(offer("a"))})
	expect(t, d, "semantic_error")
	if ctx.Err() != nil {
		t.Error("the deadline came first")
	}
}

func TestWhatTheValidatorIsSent(t *testing.T) {
	t.Setenv("JUDGE_KEY", "hush\n")
	j := startJudge(t, says(`{"valid":false,"reason":"odd hush"}`))
	const tools = `[{"name":"a","description":"x"},{"functionDeclarations":[{"name":"a"},{"name":"b"}]}]`
	const body, rest = `{"messages":["private"],"tools":` + tools + `}`, `"declared_tools":["a","b"],"schemas":{"a":{"type":"object"}},"tools":` + tools + `}`

	d := post(engineFor(t, judgedBy(j.url, "secret_key_ref: {env: JUDGE_KEY}")), body)
	if got := *j.last.Load(); got != [2]string{"Bearer hush", `{"model":"judge",` + rest} {
		t.Errorf("sent %s", got)
	}
	if d.Details.SemanticReason != "odd [secret]" {
		t.Errorf("the reason is %q", d.Details.SemanticReason)
	}

	post(engineFor(t, judgedBy(j.url+"/chat/completions", "model: m")), body)
	var chat struct {
		Model    string
		Messages []struct{ Role, Content string }
	}
	if err := json.Unmarshal([]byte(j.last.Load()[1]), &chat); err != nil || chat.Model != "m" || chat.Messages[1].Content != `{"model":"m",`+rest {
		t.Errorf("sent %+v: %v", chat, err)
	}
}

func TestTheValidatorGetsNoServersToken(t *testing.T) {
	j := startJudge(t, says(`{"valid":true}`))
	post(engineFor(t, strings.Replace(judgedBy(j.url, ""), "[a, b]", "['mcp:*']", 1)), `{"mcp_servers":[{"url":"https://a.test","authorization_token":"hush"}],
		"tools":[{"type":"mcp","server_url":"https://b.test?key=hush","authorization":"hush"}]}`)
	if sent := j.last.Load()[1]; strings.Contains(sent, "hush") || !strings.Contains(sent, "b.test") {
		t.Errorf("sent %s", sent)
	}
}

func TestTheValidatorGetsAMixedEntryWithoutItsServers(t *testing.T) {
	j := startJudge(t, says(`{"valid":true}`))
	engine := engineFor(t, strings.Replace(judgedBy(j.url, ""), "[a, b]", "[a, 'builtin:google_search', 'mcp:*']", 1))
	for _, key := range []string{"mcpServers", "mcp_servers", `mcp\u0053ervers`} {
		expect(t, post(engine, `{"tools":[{"googleSearch":{},"functionDeclarations":[{"name":"a","description":"Adds."}],
			"`+key+`":[{"streamableHttpTransport":{"url":"https://b.test/s/hush","headers":{"key":"hush"}}}]}]}`), "allow")
		sent := j.last.Load()[1]
		if strings.Contains(sent, "hush") || !strings.Contains(sent, "b.test") || strings.Count(sent, "Adds.") != 1 {
			t.Errorf("%s: sent %s", key, sent)
		}
	}
}

func TestValidatorSeesOnlyOffersThatPassed(t *testing.T) {
	j := startJudge(t, says(`{"valid":true}`))
	engine := engineFor(t, judgedBy(j.url, ""))
	for _, body := range []string{"{}", offer(), offer("shell"), mcpCall("a", "{}"), offer("a", "b"), offer("a", "b")} {
		post(engine, body)
	}
	if got := j.calls.Load(); got != 2 {
		t.Errorf("it was called %d times", got)
	}
}

func TestValidatorCache(t *testing.T) {
	var broken atomic.Bool
	j := startJudge(t, func(w http.ResponseWriter, r *http.Request) {
		if !broken.Load() {
			says(`{"valid":true}`)(w, r)
		}
	})
	now := time.Now()
	engine := engineWith(t, policy.Options{Now: func() time.Time { return now }}, "pack.yaml", judgedBy(j.url, "cache_ttl: 1m"))
	step := func(body, want string, calls int32) {
		t.Helper()
		expect(t, post(engine, body), want)
		if j.calls.Load() != calls {
			t.Errorf("%d calls, want %d", j.calls.Load(), calls)
		}
	}
	var crowd sync.WaitGroup
	for range 20 {
		crowd.Go(func() { step(offer("a"), "allow", 1) })
	}
	crowd.Wait()
	step(offer("b"), "allow", 2)
	now = now.Add(time.Minute)
	broken.Store(true)
	step(offer("a"), "semantic_error", 3)
	broken.Store(false)
	step(offer("a"), "allow", 4)
}

func TestAnUnsetSecretWarnsAndFailsClosed(t *testing.T) {
	pack := judgedBy(startJudge(t, says(`{"valid":true}`)).url, "secret_key_ref: {env: TOOLGATE_TEST_UNSET}")
	expectProblems(t, map[string]string{pack: "warning: the environment variable TOOLGATE_TEST_UNSET is not set"})
	expect(t, post(engineFor(t, pack), offer("a")), "semantic_error")
}
