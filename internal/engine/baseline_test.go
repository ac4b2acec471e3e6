package engine_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	deniesShell = "policy: {tool-validation: {allow_undeclared: true, denied_tools: [shell]}}\n"
	allowsAll   = "policy: {tool-validation: {allow_undeclared: true}}\n"
	chatPath    = "/v1/chat/completions"
)

// A company is a folder for a baseline, packs and keys.
type company struct {
	t      *testing.T
	folder string
}

func newCompany(t *testing.T) *company { return &company{t: t, folder: t.TempDir()} }

func (c *company) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *company) write(name, text string) string {
	path := filepath.Join(c.folder, name)
	c.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// engine has the packs team0, team1 and so on, under the baseline unless that is empty.
func (c *company) engine(baseline string, teams ...string) *engine.Engine {
	c.t.Helper()
	var base *pack.Pack
	var err error
	if baseline != "" {
		base, _, err = pack.LoadBaseline(c.write("company.yaml", baseline))
		c.must(err)
	}
	var packs []*pack.Pack
	for i, team := range teams {
		loaded, err := pack.Load(c.write(fmt.Sprintf("team%d.yaml", i), team))
		c.must(err)
		joined, err := loaded[0].Under(base)
		c.must(err)
		packs = append(packs, joined)
	}
	e, err := engine.New(packs, engine.Options{Offline: true})
	c.must(err)
	c.t.Cleanup(func() { c.must(e.Close()) })
	return e
}

func rpcCall(name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
}

func chatOffer(name, prompt string) string {
	return fmt.Sprintf(`{"model":"m","messages":[{"role":"user","content":%q}],"tools":[{"type":"function","function":{"name":%q}}]}`, prompt, name)
}

func proposalOf(name string) string {
	return fmt.Sprintf(`{"choices":[{"index":0,"message":{"role":"assistant","tool_calls":[`+
		`{"id":"c","type":"function","function":{"name":%q,"arguments":"{}"}}]},"finish_reason":"tool_calls"}]}`, name)
}

func annSends(path, body string) *engine.Request {
	return &engine.Request{
		Pack: "team0", Path: path, Body: []byte(body),
		Header:    http.Header{"Content-Type": {"application/json"}},
		Caller:    &tool.Caller{ID: "ann"},
		Transport: engine.Transport{Edits: true},
	}
}

// check expects a code and the pack that objects, or "allow".
func (c *company) check(e *engine.Engine, request *engine.Request, want string) engine.Answer {
	c.t.Helper()
	answer := e.Check(c.t.Context(), request)
	got := "allow"
	if cause := tool.Deciding(answer.Findings); cause != nil {
		got = string(cause.Code) + " " + cause.Pack
	}
	if got != want {
		c.t.Errorf("%s: got %s, want %s; findings: %+v", request.Body, got, want, answer.Findings)
	}
	return answer
}

// respond judges a response by its ticket, and returns what the client gets.
func (c *company) respond(e *engine.Engine, answer *engine.Answer, status int, body string) (string, decision.Decision) {
	r := e.Resume(answer.Exchange.Ticket())
	head := engine.Head{Status: status, Header: http.Header{"Content-Type": {"application/json"}}, HasBody: true}
	reading, release := r.Headers(c.t.Context(), head)
	switch reading {
	case engine.Pass:
		return body, r.Decision()
	case engine.Refuse:
		return string(release.Body), r.Decision()
	default:
		release = r.Feed(c.t.Context(), []byte(body), true)
		return string(release.Body), r.Decision()
	}
}

func TestFindingsNameThePackThatObjects(t *testing.T) {
	c := newCompany(t)
	e := c.engine(deniesShell, "policy: {tool-validation: {declared_tools: [shell, read]}}")
	denied := c.check(e, annSends("/mcp", rpcCall("shell", "{}")), "denied_tool company")
	if got := denied.Reply.Header.Get("X-Toolgate-Objecting-Pack"); got != "company" || denied.Pack != "team0" {
		t.Errorf("the header names %q, and the decision %q", got, denied.Pack)
	}
	c.check(e, annSends("/mcp", rpcCall("other", "{}")), "undeclared_tool team0")
	if allowed := c.check(e, annSends("/mcp", rpcCall("read", "{}")), "allow"); len(allowed.Details.UndeclaredTools) > 0 {
		t.Errorf("undeclared: %v", allowed.Details.UndeclaredTools)
	}
}

func TestABaselineMustHaveItsOwnName(t *testing.T) {
	c := newCompany(t)
	base, _, err := pack.LoadBaseline(c.write("company.yaml", deniesShell))
	c.must(err)
	packs, err := pack.Load(c.write("team.yaml", "pack: {name: company}\n"+allowsAll))
	c.must(err)
	if _, err := packs[0].Under(base); err == nil || !strings.Contains(err.Error(), "pack.name") {
		t.Errorf("got %v", err)
	}
}

func TestRoutesSpeakForTheirOwnPack(t *testing.T) {
	c := newCompany(t)
	const passes = "routes: [{path: /upload, api: none}]\n"
	const declaresRead = "policy: {tool-validation: {declared_tools: [read]}}\n"
	e := c.engine(deniesShell, passes+declaresRead)
	c.check(e, annSends("/upload", rpcCall("shell", "{}")), "denied_tool company")
	allowed := c.check(e, annSends("/upload", chatOffer("other", "hi")), "allow")
	if _, d := c.respond(e, &allowed, 200, proposalOf("other")); !d.Allowed() {
		t.Errorf("the pack judged the response on its unread route: %+v", d.Findings)
	}
	c.check(c.engine(passes+deniesShell, passes+declaresRead), annSends("/upload", "\x00{"), "allow")
	c.check(c.engine(passes+deniesShell, declaresRead), annSends("/upload", rpcCall("shell", "{}")), "undeclared_tool ")

	e = c.engine(deniesShell, "routes: [{path: /mcp, api: rest, tool: read}, {path: '/t/{tool}', api: rest}]\n"+allowsAll)
	c.check(e, annSends("/mcp", rpcCall("shell", "{}")), "denied_tool company")
	c.check(e, annSends("/t/SHELL", "{}"), "denied_tool company")
	c.check(e, annSends("/t/greet", `{"name":"Bo","prompt":"hi"}`), "allow")
	e = c.engine("routes: [{path: '/t/{tool}', api: rest}]\n"+deniesShell, "routes: [{path: /t/shell, api: rest, tool: read}]\n"+allowsAll)
	c.check(e, annSends("/t/shell", "{}"), "ambiguous_body ")
}

func TestTheBaselineJudgesScriptsThatAPackNames(t *testing.T) {
	c := newCompany(t)
	e := c.engine(deniesShell, "scripts: [exec]\n"+allowsAll)
	c.check(e, annSends("/mcp", rpcCall("exec", `{"input":"await tools.shell({})"}`)), "denied_tool company")
	c.check(e, annSends("/mcp", rpcCall("exec", `{"input":"await tools.read({})"}`)), "allow")
}

func TestBothPacksEditARequest(t *testing.T) {
	c := newCompany(t)
	e := c.engine("policy: {redaction: {detect: email}}",
		"policy: {tool-validation: {declared_tools: [read], remove_from_offer: true}, redaction: {detect: [], patterns: {code: 'K-\\d+'}}}")
	sent := string(c.check(e, annSends(chatPath, chatOffer("other", "bo@corp.io has K-1234")), "allow").Body)
	if sent == "" || strings.Contains(sent, "bo@corp.io") || strings.Contains(sent, "K-1234") || strings.Contains(sent, "other") {
		t.Errorf("sent %s", sent)
	}
}

func TestEachPackRedactsResultsByItsOwnExceptions(t *testing.T) {
	c := newCompany(t)
	e := c.engine("policy: {redaction: {detect: email}}",
		"policy: {redaction: {detect: email, allow: ['*'], patterns: {code: 'K-\\d+'}}}\nexceptions: [{policy: redaction, tools: [codes]}]")
	e2 := c.engine("policy: {redaction: {detect: email}}",
		"policy: {redaction: {detect: [], patterns: {code: 'K-\\d+'}}}\nexceptions: [{policy: redaction, tools: [codes]}]")
	for _, one := range []struct {
		e         *engine.Engine
		tool      string
		keepsCode bool
	}{{e, "read", true}, {e2, "read", false}, {e2, "codes", true}} {
		allowed := c.check(one.e, annSends("/mcp", rpcCall(one.tool, "{}")), "allow")
		got, _ := c.respond(one.e, &allowed, 200, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"bo@corp.io has K-1234"}]}}`)
		if strings.Contains(got, "bo@corp.io") || strings.Contains(got, "K-1234") != one.keepsCode {
			t.Errorf("%s: got %s", one.tool, got)
		}
	}
}

func TestABaselinesBudgetAndKeysHoldAcrossPacks(t *testing.T) {
	c := newCompany(t)
	const own = "policy: {tool-budget: {budgets: {pay: {max_calls: 9, per: 1h}}}}"
	e := c.engine("policy: {tool-budget: {budgets: {pay: {max_calls: 2, per: 1h}}}, idempotency: {tools: {ship: {key: key}}}}", own, own)
	inOther := func(name string) *engine.Request {
		request := annSends("/mcp", rpcCall(name, `{"key":"k"}`))
		request.Pack = "team1"
		return request
	}
	c.check(e, annSends("/mcp", rpcCall("pay", "{}")), "allow")
	c.check(e, inOther("pay"), "allow")
	c.check(e, inOther("pay"), "budget_exceeded company")
	c.check(e, annSends("/mcp", rpcCall("ship", `{"key":"k"}`)), "allow")
	c.check(e, inOther("ship"), string(decision.InFlight)+" company")
}

func TestAPacksKeyDoesNotRunAnApprovedCallAgain(t *testing.T) {
	c := newCompany(t)
	e := c.engine("policy: {approval: {tools: {pay: {}}}}", "policy: {idempotency: {tools: {pay: {key: key, ignore: [sum], upstream_idempotent: true}}}}")
	small := annSends("/mcp", rpcCall("pay", `{"key":"k","sum":1}`))
	_, err := e.Approvals().AsOperator().Approve(t.Context(), c.check(e, small, "approval_required company").ApprovalID, "")
	c.must(err)
	allowed := c.check(e, small, "allow")
	c.respond(e, &allowed, 500, "{}")
	c.check(e, annSends("/mcp", rpcCall("pay", `{"key":"k","sum":1000}`)), string(decision.EffectUnknown)+" team0")
}

// issuer returns an identity block, and a function that signs tokens for it.
func (c *company) issuer(name, more string) (string, func(subject, scope string) string) {
	issuer := identitytest.New(c.t)
	c.write(name+".json", issuer.JWKS())
	block := fmt.Sprintf("identity: {jwt: {issuer: %s, audience: tools, jwks: %[1]s.json, header: x-%[1]s}, %s}\n", name, more)
	return block, func(subject, scope string) string {
		return issuer.Sign(map[string]any{"iss": name, "aud": "tools", "sub": subject, "scope": scope, "exp": time.Now().Add(time.Hour).Unix()})
	}
}

func withTokens(name, corp, team string) *engine.Request {
	request := annSends("/mcp", rpcCall(name, "{}"))
	request.Caller = nil
	for header, token := range map[string]string{"X-Corp": corp, "X-Team": team} {
		if token != "" {
			request.Header.Set(header, token)
		}
	}
	return request
}

func TestAPackMintsNoIdentityForTheBaseline(t *testing.T) {
	c := newCompany(t)
	corpIdentity, corp := c.issuer("corp", "required: true")
	teamIdentity, team := c.issuer("team", "grants: {'*': [admin]}")
	const needsAdmin = "policy: {tool-access: {tools: {pay: {scopes: [admin]}}}}"
	e := c.engine(corpIdentity+needsAdmin, teamIdentity+allowsAll)
	c.check(e, withTokens("read", "", team("ann", "admin")), "unauthenticated company")
	c.check(e, withTokens("pay", corp("ann", ""), team("ann", "admin")), "missing_scope company")
	allowed := c.check(e, withTokens("pay", corp("ann", "admin"), ""), "allow")
	if removed := allowed.HeadersToRemove(nil); allowed.Caller != "ann" || !slices.Equal(removed, []string{"x-team", "x-corp"}) {
		t.Errorf("the caller is %q, and the upstream loses %v", allowed.Caller, removed)
	}

	// A pack with no issuer takes the baseline's caller, and one in shadow refuses nobody.
	c.check(c.engine(corpIdentity+allowsAll, "identity: {required: true}\n"+needsAdmin), withTokens("pay", corp("ann", "admin"), ""), "allow")
	c.check(c.engine(deniesShell, "pack: {mode: shadow}\nidentity: {required: true}\n"+allowsAll), withTokens("pay", "", ""), "allow")
}

func TestOnlyTheBaselinesApproversAnswerIt(t *testing.T) {
	c := newCompany(t)
	corpIdentity, corp := c.issuer("corp", "required: true")
	teamIdentity, team := c.issuer("team", "grants: {'*': ['toolgate:approve']}")
	e := c.engine(corpIdentity+"policy: {approval: {tools: {pay: {}}}}", teamIdentity+"policy: {approval: {tools: {send: {}}}}")
	desk := func(token string) *approvals.Desk {
		found, err := e.Approvals().AsBearer(t.Context(), token)
		c.must(err)
		return found
	}
	mayApprove := func(token, id string) bool {
		_, err := desk(token).Approve(t.Context(), id, "")
		return err == nil
	}
	pay := withTokens("pay", corp("ann", ""), team("alias", ""))
	id := c.check(e, pay, "approval_required company").ApprovalID
	if mayApprove(team("bo", "toolgate:approve"), id) || mayApprove(corp("ann", "toolgate:approve"), id) {
		t.Error("the team's approver, or the caller, answered the baseline")
	}
	if !mayApprove(corp("cy", "toolgate:approve"), id) {
		t.Error("the baseline's approver could not answer")
	}
	c.check(e, withTokens("pay", corp("dee", ""), team("alias", "")), "approval_required company")
	c.check(e, pay, "allow")

	id = c.check(e, withTokens("send", corp("ann", ""), team("alias", "")), "approval_required team0").ApprovalID
	if mayApprove(corp("cy", "toolgate:approve"), id) || !mayApprove(team("bo", ""), id) {
		t.Error("the team's request did not go to the team's approver alone")
	}
}
