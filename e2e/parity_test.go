package e2e_test

import (
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

type callCase struct {
	name          string
	caller, scope string
	call          toolCall
	code          string // empty for an allow
}

func callCases(t *testing.T) []callCase {
	t.Helper()
	editor := func(name string, call toolCall, code string) callCase {
		return callCase{name, "editor", sendScope, call, code}
	}
	to := func(address string) toolCall { return sample(t, "valid").with("recipients", []string{address}) }
	return []callCase{
		editor("valid", sample(t, "valid"), ""),
		editor("subdomain", to("desk@News.Example.ORG"), ""),
		editor("bad draftId", sample(t, "bad-draft-id"), "invalid_arguments"),
		editor("extra property", sample(t, "extra-property"), "invalid_arguments"),
		editor("bad address", sample(t, "bad-address"), "invalid_arguments"),
		editor("no arguments", toolCall{"send_briefing", map[string]any{}}, "invalid_arguments"),
		editor("one key in two cases", sample(t, "valid").with("Recipients", []string{"a@evil.test"}), "ambiguous_body"),
		editor("foreign recipient", sample(t, "foreign-recipient"), "recipient_not_allowed"),
		editor("allowed domain as a prefix", to("editor@example.org.evil.test"), "recipient_not_allowed"),
		editor("allowed address in quotes", to(`"editor@example.org"@evil.test`), "recipient_not_allowed"),
		editor("condition", sample(t, "too-many-recipients"), "condition_failed"),
		editor("undeclared", sample(t, "undeclared-tool"), "undeclared_tool"),
		{"missing scope", "intern", "briefings:read", sample(t, "valid"), "missing_scope"},
		{"anonymous", "", "", sample(t, "valid"), "unauthenticated"},
	}
}

func TestEveryFrontEndDecidesAlike(t *testing.T) {
	t.Parallel()
	d := openDesk(t, deskOptions{serverFlags: plainServer}).behindEnvoy(t)
	for _, c := range callCases(t) {
		t.Run(c.name, func(t *testing.T) {
			var token string
			if c.caller != "" {
				token = d.token(t, c.caller, c.scope)
			}
			want := d.byExtAuthz(t, c, token)
			if want.Code != c.code || (want.Verdict == "allow") != (c.code == "") {
				t.Fatalf("want the code %q, got %+v", c.code, want)
			}
			for frontEnd, got := range map[string]harness.Decision{"/v1/calls": d.byDispatch(t, c, token), "check": d.byCheck(t, c)} {
				if !reflect.DeepEqual(portable(got), portable(want)) {
					t.Errorf("%s: %+v\next_authz: %+v", frontEnd, got, want)
				}
			}
		})
	}
}

// portable drops the id, and the place of a call in MCP's envelope, which
// /v1/calls does not have.
func portable(d harness.Decision) harness.Decision {
	d.ID = ""
	d.Findings = slices.Clone(d.Findings)
	for i := range d.Findings {
		d.Findings[i].Path = strings.TrimPrefix(d.Findings[i].Path, "/params")
	}
	return d
}

func (d *desk) byExtAuthz(t *testing.T, c callCase, token string) harness.Decision {
	t.Helper()
	response := d.Proxy.Send(t, mcpPost(token, c.call.rpc(t)))
	if reached := len(d.Upstream.Take()) > 0; reached != (c.code == "") {
		t.Errorf("reached the upstream: %v", reached)
	}
	return d.Toolgate.Decision(response.Header.Get("X-Toolgate-Decision-Id"))
}

func (d *desk) byDispatch(t *testing.T, c callCase, token string) (decision harness.Decision) {
	t.Helper()
	post := mcpPost(token, encode(t, c.call))
	post.Path = "/v1/calls"
	response := harness.Client{Address: d.Toolgate.Address("http")}.Send(t, post)
	if response.Status != http.StatusOK {
		t.Errorf("want 200 whatever the verdict, got %+v", response)
	}
	decode(t, response.Body, &decision)
	return decision
}

func (d *desk) byCheck(t *testing.T, c callCase) (decision harness.Decision) {
	t.Helper()
	body := filepath.Join(harness.WriteFiles(t, map[string]string{"call.json": c.call.rpc(t)}), "call.json")
	args := []string{harness.Binary(t), "check", "--pack", d.pack, "--json", body}
	if c.caller != "" {
		args = append(args, "--caller", c.caller, "--scope", c.scope)
	}
	status := 0
	if c.code != "" {
		status = 1
	}
	decode(t, command{Args: args}.Run(t, status), &decision)
	return decision
}
