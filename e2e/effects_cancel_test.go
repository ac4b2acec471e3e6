package e2e_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// A quitter starts a client's call. The function that it returns makes the client give up.
type quitter func(t *testing.T, p *payServer) (giveUp func())

func goQuitter(t *testing.T, p *payServer) func() {
	session := p.connect(t)
	ctx, cancel := context.WithCancel(t.Context())
	go session.CallTool(ctx, payCall()) //nolint:errcheck // it is given up
	return cancel
}

// scriptQuitter runs a script that waits for the answer to a GET before it gives up.
func scriptQuitter(commandLine func(t *testing.T, mcpURL, signalURL string) []string) quitter {
	return func(t *testing.T, p *payServer) func() {
		signalled, signal := context.WithCancel(t.Context())
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-signalled.Done() }))
		t.Cleanup(server.Close)
		script := command{Args: commandLine(t, p.url(), server.URL)}.Start(t)
		return func() {
			signal()
			script.Says("gave up", 1)
		}
	}
}

func pythonQuitter(mode string) quitter {
	return scriptQuitter(func(t *testing.T, mcpURL, signalURL string) []string {
		return []string{harness.Python(t), harness.Path("e2e", "python", "give_up.py"), mcpURL, signalURL, mode}
	})
}

func nodeQuitter(line, how string) quitter {
	return scriptQuitter(func(t *testing.T, mcpURL, signalURL string) []string {
		return harness.Node(t, "give_up.mjs", mcpURL, signalURL, line, how)
	})
}

func TestACallThatItsClientGivesUpNeverRuns(t *testing.T) {
	t.Parallel()
	const policies = "  approval: {tools: {pay: {wait: 5m}}}\n  tool-budget: {budgets: {pay: {max_calls: 1, per: 1h}}}\n"
	patientEnvoy := harness.Edit{Pattern: `(?m)^( +timeout:) 10s$`, With: "${1} 360s"}
	for name, c := range map[string]struct {
		start     quitter
		stateless bool
	}{
		"Go in a session":              {goQuitter, false},
		"Go at 2026-07-28":             {goQuitter, true},
		"Python in a session":          {pythonQuitter("auto"), false},
		"Python with no session":       {pythonQuitter("legacy"), true},
		"Python at 2026-07-28":         {pythonQuitter("auto"), true},
		"TypeScript 1 in a session":    {nodeQuitter("1", "abort"), false},
		"TypeScript 1 with no session": {nodeQuitter("1", "abort"), true},
		"TypeScript 1 ends a session":  {nodeQuitter("1", "terminate"), false},
		"TypeScript 2 in a session":    {nodeQuitter("2", "abort"), false},
		"TypeScript 2 at 2026-07-28":   {nodeQuitter("2", "abort"), true},
	} {
		t.Run(name, func(t *testing.T) {
			p := startPayServer(t, policies, c.stateless, 0, patientEnvoy)
			giveUp := c.start(t, p)
			id := p.awaitApproval(t)
			giveUp()
			harness.Eventually(t, "the wait to end", func() bool {
				return slices.ContainsFunc(p.Toolgate.Decisions(), func(d harness.Decision) bool { return d.Verdict != "allow" })
			})
			askAdmin(t, p.Toolgate, "approvals/"+id+"/approve", "{}")
			p.wantAnswer(t, "paid", 1) // so the approval and the budget were still there
		})
	}
}
