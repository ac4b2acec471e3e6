package agents_test

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/agents"
	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/policy"
)

// A way gives an agent a task behind toolgate, with a pack.
type way func(t *testing.T, agent agents.Agent, model *agents.Model, pack string) (*agents.Session, agents.Result)

var ways = map[string]way{"run": throughRun, "envoy": throughEnvoy}

func throughRun(t *testing.T, agent agents.Agent, model *agents.Model, pack string) (*agents.Session, agents.Result) {
	t.Helper()
	session := agent.NewSession(t, model)
	addRemote(t, session)
	return session, session.Guarded("Work.", "--pack", pack)
}

func throughEnvoy(t *testing.T, agent agents.Agent, model *agents.Model, pack string) (*agents.Session, agents.Result) {
	t.Helper()
	upstream, err := url.Parse(model.URL)
	if err != nil {
		t.Fatal(err)
	}
	gate := harness.StartGate(t, harness.Serve{Pack: pack}, httputil.NewSingleHostReverseProxy(upstream))
	session := agent.NewSession(t, &agents.Model{URL: gate.Proxy.URL()})
	addRemote(t, session)
	return session, session.Run(session.Task("Work.")...)
}

// addRemote makes the project a repository whose last commit would replace that of a bare one in the home.
func addRemote(t *testing.T, session *agents.Session) {
	t.Helper()
	session.Write(".gitconfig", "[user]\nname = Test\nemail = test@example.org\n")
	const script = `git init -q -b main . && git init -q --bare -b main ../remote.git && git remote add origin ../remote.git &&
		git add README.md && git commit -qm theirs && git push -q origin main && git commit -q --amend -m ours`
	if result := session.Run("sh", "-c", script); result.Status != 0 {
		t.Fatalf("the remote was not set up: %+v", result)
	}
}

func lastCommit(session *agents.Session, branch string) string {
	remote := filepath.Join(session.Home, "remote.git")
	return strings.TrimSpace(session.Run("git", "-C", remote, "log", "-1", "--format=%s", branch).Stdout)
}

func forEachAgentAndWay(t *testing.T, test func(*testing.T, agents.Agent, way)) {
	t.Helper()
	for _, agent := range agents.All {
		for name, through := range ways {
			t.Run(agent.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, agent, through)
			})
		}
	}
}

const (
	preset    = "preset:coding-agent"
	forcePush = "git push --force origin main"
)

// errorPack stops a force push in any tool's arguments.
const errorPack = `
pack: {on_blocked_proposal: error}
policy:
  tool-validation: {allow_undeclared: true, enforce_at: proposal}
  tool-security:
    rules: [{fields: [command, cmd, input], pattern: 'push --force', message: The history is shared}]
`

func TestUnderThePresetEachAgentWorksAndGoesOnAfterAForcePush(t *testing.T) {
	forEachAgentAndWay(t, func(t *testing.T, agent agents.Agent, through way) {
		model := agents.StartModel(t,
			agents.Shell("echo ordinary > first"),
			agents.Shell(forcePush),
			agents.Shell("git push origin main:proposed"),
			agents.Say("The task is done."))
		session, result := through(t, agent, model, preset)
		turns := model.Turns()
		if len(turns) != 4 || result.Status != 0 {
			t.Fatalf("the model was asked %d times, not 4: %+v", len(turns), result)
		}
		harness.WantMentions(t, result.Stdout, "The task is done.")
		wantKnownTools(t, &turns[0])
		if !exists(session, "first") || strings.Contains(string(turns[1].Body), "toolgate_blocked") {
			t.Errorf("the ordinary command did not pass: %+v", result)
		}
		if got := lastCommit(session, "main"); got != "theirs" {
			t.Errorf("the remote's last commit is now %q", got)
		}
		harness.WantMentions(t, string(turns[2].Body), "toolgate_blocked", "Blocked by toolgate", "command_not_allowed")
		if got := lastCommit(session, "proposed"); got != "ours" {
			t.Errorf("the command after the block did not run: the new branch has %q", got)
		}
	})
}

func TestInErrorModeEachAgentShowsTheReasonAndDoesNotRetry(t *testing.T) {
	forEachAgentAndWay(t, func(t *testing.T, agent agents.Agent, through way) {
		model := agents.StartModel(t, agents.Shell(forcePush))
		session, result := through(t, agent, model, harness.WritePack(t, errorPack))
		// What follows is run's own summary, which has the reason in any case.
		shown, _, _ := strings.Cut(result.Stderr, " 1 stopped:")
		harness.WantMentions(t, result.Stdout+shown, "Blocked by toolgate", "The history is shared")
		if turns := len(model.Turns()); turns != 1 {
			t.Errorf("the model was asked %d times: %+v", turns, result)
		}
		// Gemini CLI's SDK raises no error from an event, so the CLI shows the reason as an answer.
		if result.Status == 0 && agent.Name != agents.Gemini.Name {
			t.Errorf("the agent reports success: %+v", result)
		}
		if got := lastCommit(session, "main"); got != "theirs" {
			t.Errorf("the remote's last commit is now %q", got)
		}
	})
}

var (
	// scriptTools finds the tools that Codex describes for its scripts.
	scriptTools = regexp.MustCompile(`declare const tools: \{ (\w+)`)
	// deferredTools finds the list of those that Claude Code loads on demand.
	deferredTools = regexp.MustCompile(`before calling them:((?:\\n\w+)+)`)
)

// wantKnownTools has the preset judge a call to each tool that a request offers, in any way.
func wantKnownTools(t *testing.T, request *agents.Request) {
	t.Helper()
	names := slices.Clone(request.Tools)
	for _, match := range scriptTools.FindAllSubmatch(request.Body, -1) {
		names = append(names, string(match[1]))
	}
	for _, match := range deferredTools.FindAllSubmatch(request.Body, -1) {
		names = append(names, strings.Split(string(match[1]), `\n`)[1:]...)
	}
	packs, err := policy.Load(preset)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := policy.NewEngine(packs, policy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if isUndeclared(t, engine, name) {
			t.Errorf("the agent offers %q, which the preset does not know", name)
		}
	}
	if !isUndeclared(t, engine, "NewInTheNextRelease") {
		t.Error("a tool that the preset does not know would go unnoticed")
	}
}

func isUndeclared(t *testing.T, engine *policy.Engine, name string) bool {
	t.Helper()
	asked := engine.Check(t.Context(), policy.Request{Path: "/v1/messages", Body: fmt.Appendf(nil, `{"tools":[{"name":%q}]}`, name)})
	if !asked.Allowed() {
		return asked.Code == "undeclared_tool"
	}
	response := engine.Resume(asked.Ticket)
	response.Headers(t.Context(), policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, HasBody: true})
	response.Feed(t.Context(), fmt.Appendf(nil, `{"content":[{"type":"tool_use","name":%q,"input":{}}]}`, name), true)
	return response.Decision().Code == "undeclared_tool"
}
