package policy_test

import (
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/policy"
)

func TestApproversByGroup(t *testing.T) {
	const pack = `identity: {jwt: {issuer: "https://id.test", audience: tools, jwks: keys.json}}
policy:
  approval:
    approver_groups: Office Leads
    tools:
      send: {}
      pay: {approvers: finance, approver_groups: [treasury, audit]}
      ship: {approvers: dock}`
	issuer := identitytest.New(t)
	a := agentWith(t, policy.Options{}, pack, "keys.json", issuer.JWKS())
	for _, c := range []struct{ scope, group, mayAnswer string }{
		{"", "Office Leads", "send"},
		{"", "audit", "pay"},
		{"finance", "", "pay"},
		{"dock", "", "ship"},
		{"treasury", "finance", ""},
		{"toolgate:approve", "office leads", ""},
	} {
		desk, err := a.engine.AsBearer(t.Context(), issuer.Sign(map[string]any{
			"iss": "https://id.test", "aud": "tools", "sub": "bob", "scope": c.scope, "groups": []string{c.group}, "exp": time.Now().Add(time.Hour).Unix(),
		}))
		if c.mayAnswer == "" {
			expectRefusal(t, err, 403)
			continue
		}
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		for _, name := range []string{"send", "pay", "ship"} {
			id := a.calling(name).call(hello, waitsForPerson).ApprovalID
			if _, err := desk.Approval(t.Context(), id); (err == nil) != (name == c.mayAnswer) {
				t.Errorf("%+v for %s: got %v", c, name, err)
			}
		}
	}
}
