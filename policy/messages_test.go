package policy_test

import (
	"strings"
	"testing"
	"time"
)

func TestABudgetGivesDurationsAsPeopleWriteThem(t *testing.T) {
	a := agentFor(t, overMCP, `policy: {tool-budget: {budgets: {send: {max_calls: 1, per: 2h}}}}`)
	a.call(hello, "allow")
	for _, wait := range []string{"2h", "1h30m", "1h", "30m"} {
		if got := a.call(hello, overBudget).Findings[0].Message; !strings.HasSuffix(got, " in 2h; try again in "+wait) {
			t.Errorf("got %q, want a wait of %s", got, wait)
		}
		a.sleep(30 * time.Minute)
	}
}

func TestAnErrorSaysWhatToWrite(t *testing.T) {
	key := func(entry string) string { return "policy: {idempotency: {tools: {a: {key: k, " + entry + "}}}}" }
	when := func(condition string) string { return "policy: {approval: {tools: {a: {when: '" + condition + "'}}}}" }
	for pack, ending := range map[string]string{
		key("keep: 7d"):                `found "7d"; days are no unit, so write 168h for 7d`,
		key("keep: 1.5 days"):          "write 36h for 1.5d",
		key("keep: 7"):                 `found "7"`,
		key("not_run_when: code == 5"): "'code'; the variables are status and result",
		when("amount > 100"):           "'amount'; the variables are args, tool, caller, now and history",
		when("lenght(args.to) > 1"):    "undeclared reference to 'lenght'",
		when("caller == 1"):            "caller has only id, scopes, groups and claims",
		key(`message: "\d+"`):          "unknown escape character; put a value that has a backslash in single quotes",
		"policies: {tool-validation: {}, tool-listing: {}}": `pack.yaml:1:1: "policies" holds only the chain; did you mean "policy"?`,
		"policies: {chain: [tool-validation]}":              `a pack needs the key "policy"`,
	} {
		if got := problems(t, pack); !strings.HasSuffix(got, ending) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got: %s\nwant: %s", pack, got, ending)
		}
	}
}
