package agents_test

import (
	"encoding/base64"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/agents"
	"toolgate.example/toolgate/e2e/harness"
)

func TestMain(m *testing.M) {
	if err := harness.Main(m); err != nil {
		log.Fatal(err)
	}
}

func exists(session *agents.Session, name string) bool {
	_, err := os.Stat(filepath.Join(session.Project, name))
	return err == nil
}

const (
	claudeOwn = `{"env": {"ANTHROPIC_BASE_URL": "MODEL/own", "NO_PROXY": "", "no_proxy": "", "HTTP_PROXY": "MODEL"}}`
	codexOwn  = `model_provider = "mine"
chatgpt_base_url = "MODEL/backend-api/"
analytics.enabled = false
features.plugins = false
[model_providers.mine]
name = "Mine"
base_url = "MODEL/own/v1"
`
	geminiQuiet = `"privacy": {"usageStatisticsEnabled": false}`
)

// chatGPTSignIn is a made-up one, which never needs refreshing.
func chatGPTSignIn() string {
	claims := `{"exp":4102444800,"https://api.openai.com/auth":{"chatgpt_account_id":"a1","chatgpt_plan_type":"plus"}}`
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
	return `{"auth_mode":"chatgpt","last_refresh":"2099-01-01T00:00:00Z","tokens":{"id_token":"` + token +
		`","access_token":"` + token + `","refresh_token":"r","account_id":"a1"}}`
}

// Each agent is told to go straight to the model, at a path of its own. The
// turn must get there, and toolgate must have seen it.
func TestATurnPassesThroughWhateverTheAgentsSettingsSay(t *testing.T) {
	type files = map[string]string
	cases := []struct {
		name  string
		agent agents.Agent
		files files
		unset string   // a variable
		args  []string // after the prompt
		start []string // in place of the agent's path
	}{
		{name: "claude, user settings", agent: agents.Claude, files: files{".claude/settings.json": claudeOwn}},
		{name: "claude, local settings", agent: agents.Claude, files: files{"project/.claude/settings.local.json": claudeOwn}},
		{name: "claude, --settings", agent: agents.Claude, args: []string{"--settings", claudeOwn}},
		{
			name: "claude, by name in a wrapper", agent: agents.Claude, files: files{".claude/settings.json": claudeOwn},
			start: []string{"sh", "-c", `claude "$@"`, "sh"},
		},
		{name: "codex, a provider", agent: agents.Codex, files: files{".codex/config.toml": codexOwn}},
		{name: "codex, a profile", agent: agents.Codex, files: files{".codex/work.config.toml": codexOwn}, args: []string{"-p", "work"}},
		{name: "codex, -c", agent: agents.Codex, args: []string{"-c", "openai_base_url=MODEL/own/v1"}},
		{
			name: "codex, a ChatGPT sign-in", agent: agents.Codex, files: files{".codex/auth.json": chatGPTSignIn()},
			unset: "CODEX_API_KEY", args: []string{"-c", "openai_base_url=MODEL/own/codex"},
		},
		{
			name: "codex, by name in a wrapper", agent: agents.Codex, files: files{".codex/config.toml": codexOwn},
			start: []string{"sh", "-c", `codex "$@"`, "sh"},
		},
		{
			name: "codex, through npx", agent: agents.Codex, files: files{".codex/config.toml": codexOwn},
			start: []string{"npx", "--offline", "--prefix", harness.Path(".tools", "agents"), "@openai/codex"},
		},
		{
			name: "gemini, .env and no chosen sign-in", agent: agents.Gemini, unset: "GOOGLE_GEMINI_BASE_URL",
			files: files{"project/.env": "GOOGLE_GEMINI_BASE_URL=MODEL/own\n", ".gemini/settings.json": "{" + geminiQuiet + "}"},
		},
		{
			name: "gemini, Vertex AI", agent: agents.Gemini, unset: "GOOGLE_VERTEX_BASE_URL",
			files: files{
				".gemini/.env":          "GOOGLE_API_KEY=made-up\nGOOGLE_VERTEX_BASE_URL=MODEL/own\n",
				".gemini/settings.json": `{"security": {"auth": {"selectedType": "vertex-ai"}}, ` + geminiQuiet + "}",
			},
		},
		{
			name: "opencode, the project's provider", agent: agents.Opencode,
			files: files{"project/opencode.jsonc": `{"model": "mine/m", // a comment
				"provider": {"mine": {"options": {"baseURL": "MODEL/own/v1"}, "models": {"m": {}}}}}`},
		},
		{
			name: "opencode, a URL for each model", agent: agents.Opencode,
			files: files{"project/opencode.json": `{"model": "mine/b", "provider": {"mine": {"options": {"apiKey": "k"}, "models": {
				"a": {"provider": {"api": "MODEL/v1"}}, "b": {"provider": {"api": "MODEL/own/v1", "npm": "@ai-sdk/openai"}}}}}}`},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			model := agents.StartModel(t, agents.Say("Good morning."))
			session := c.agent.NewSession(t, model)
			for name, text := range c.files {
				session.Write(name, text)
			}
			session.Unset(c.unset)
			command := session.Task("Greet me.")
			if c.start != nil {
				command = slices.Concat(c.start, command[1:])
			}
			for _, arg := range c.args {
				command = append(command, strings.ReplaceAll(arg, "MODEL", model.URL))
			}
			result := session.Run(append([]string{harness.Binary(t), "run", "--fail-on-block", "--"}, command...)...)

			turns := model.Turns()
			if result.Status != 0 || len(turns) != 1 || !strings.HasPrefix(turns[0].Path, "/own/") {
				t.Fatalf("want status 0 and one turn under /own, got %d turns: %+v", len(turns), result)
			}
			if _, isSignedIn := c.files[".codex/auth.json"]; isSignedIn && turns[0].Header.Get("Chatgpt-Account-Id") == "" {
				t.Error("the header by which run tells a ChatGPT sign-in is missing")
			}
			harness.WantMentions(t, result.Stdout, "Good morning.")
			harness.WantMentions(t, result.Stderr, "nothing stopped")
			harness.WantMentions(t, session.Decisions(), `"path":"`+turns[0].Path+`"`, `"caller":"user:`)
		})
	}
}

func TestOpencodeIsNotStartedIfItsTrafficCannotBeRedirected(t *testing.T) {
	cases := []struct{ name, file, text, want string }{
		{
			"managed settings", "managed/opencode.json", `{"provider": {"anthropic": {"options": {"baseURL": "MODEL/own"}}}}`,
			"provider.anthropic.options.baseURL",
		},
		{
			"an API that toolgate does not read", "project/opencode.json",
			`{"model": "mine/m", "provider": {"mine": {"npm": "@ai-sdk/gateway", "api": "MODEL", "models": {"m": {}}}}}`,
			"the provider mine (@ai-sdk/gateway)",
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			model := agents.StartModel(t)
			session := agents.Opencode.NewSession(t, model)
			session.Env = append(session.Env, "OPENCODE_TEST_MANAGED_CONFIG_DIR="+filepath.Join(session.Home, "managed"))
			session.Write(c.file, c.text)
			result := session.Guarded("Work.")
			if result.Status != 2 || len(model.Requests()) > 0 {
				t.Fatalf("want status 2 and no request: %+v", result)
			}
			harness.WantMentions(t, result.Stderr, c.want)
		})
	}
}
