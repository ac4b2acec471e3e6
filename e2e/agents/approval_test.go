package agents_test

import (
	"net"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/agents"
	"toolgate.example/toolgate/e2e/harness"
)

const holdingPack = `
pack: {on_blocked_proposal: explain}
identity: {anonymous_state: true}
scripts: [exec]
policy:
  tool-security: {action: ask, rules: [{pattern: 'echo held', message: It is held}]}
  approval: {wait: 2m}
`

// A heldWay sets an agent up behind toolgate. task runs it to its end.
type heldWay func(*testing.T, agents.Agent, *agents.Model) (s *agents.Session, approver harness.Approver, task func() agents.Result)

func heldByRun(t *testing.T, agent agents.Agent, model *agents.Model) (*agents.Session, harness.Approver, func() agents.Result) {
	t.Helper()
	session := agent.NewSession(t, model)
	session.Env = append(session.Env, "TOOLGATE_ADMIN_TOKEN="+harness.ApproverToken)
	harness.Binary(t) // built now, so that the listener is soon up
	address := harness.ReservedAddress(t)
	pack := harness.WritePack(t, holdingPack)
	task := func() agents.Result { return session.Guarded("Work.", "--pack", pack, "--admin", address) }
	return session, harness.Approver{Client: harness.Client{Address: address}}, task
}

func heldByEnvoy(t *testing.T, agent agents.Agent, model *agents.Model) (*agents.Session, harness.Approver, func() agents.Result) {
	t.Helper()
	upstream, err := url.Parse(model.URL)
	if err != nil {
		t.Fatal(err)
	}
	gate := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, holdingPack)}.WithAdmin(), httputil.NewSingleHostReverseProxy(upstream))
	session := agent.NewSession(t, &agents.Model{URL: gate.Proxy.URL()})
	return session, gate.Toolgate.Approver(), func() agents.Result { return session.Run(session.Task("Work.")...) }
}

func TestAHeldCommandRunsOnceAfterApprovalAndNotAfterADenial(t *testing.T) {
	for _, agent := range agents.All {
		for name, way := range map[string]heldWay{"run": heldByRun, "envoy": heldByEnvoy} {
			t.Run(agent.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				approveThenDeny(t, agent, way)
			})
		}
	}
}

func approveThenDeny(t *testing.T, agent agents.Agent, way heldWay) {
	t.Helper()
	command := agents.Shell("echo held >> runs")
	session, approver, task := way(t, agent, agents.StartModel(t, command, command, agents.Say("The task is done.")))
	session.Write("project/runs", "")
	runs := func() string { return harness.ReadFile(t, filepath.Join(session.Project, "runs")) }
	ended := make(chan agents.Result, 1)
	go func() {
		defer close(ended)
		ended <- task()
	}()
	t.Cleanup(func() { <-ended })
	harness.Eventually(t, "the admin listener", func() bool { return isListening(approver.Address) })

	first := approver.AwaitPending(t)
	harness.WantMentions(t, first.Message+string(first.Arguments), "It is held", "echo held")
	if got := runs(); got != "" {
		t.Errorf("before the approval, the command wrote %q", got)
	}
	approver.Answer(t, first, "approve")
	approver.Answer(t, approver.AwaitPending(t), "deny")
	result := <-ended
	harness.WantMentions(t, result.Stdout, "a person has refused")
	if got := runs(); got != "held\n" {
		t.Errorf("the command wrote %q: %+v", got, result)
	}
}

func isListening(address string) bool {
	connection, err := net.DialTimeout("tcp", address, time.Second)
	if err != nil {
		return false
	}
	return connection.Close() == nil
}
