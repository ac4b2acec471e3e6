//go:build unix

package agents

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type files = map[string]string

// A setup is a machine on which a command is prepared. Nothing is started, and no upstream is asked.
type setup struct {
	name    string
	command string // its words are separated by spaces, and · is a space within one
	env     string
	dir     string // under the root; by default home/project
	files   files  // under the root, which has home, home/project and etc
}

func (s setup) prepare(t *testing.T) (*Launch, error) {
	t.Helper()
	root := t.TempDir()
	systemRoot = root
	t.Cleanup(func() { systemRoot = "" })
	for name, text := range s.files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "ROOT", root)), 0o700); err != nil { //nolint:gosec // some are programs
			t.Fatal(err)
		}
	}
	args := strings.Fields(strings.ReplaceAll(s.command, "ROOT", root))
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "·", " ")
	}
	env := append(strings.Fields(s.env), "HOME="+filepath.Join(root, "home"))
	launch, err := Prepare(Command{Args: args, Env: env, Dir: filepath.Join(root, cmp.Or(s.dir, "home/project"))}, t.TempDir())
	if err == nil {
		t.Cleanup(launch.Close)
	}
	return launch, err
}

// behind returns the route at a URL of the proxy.
func behind(t *testing.T, l *Launch, local string) Route {
	t.Helper()
	at := slices.IndexFunc(l.Routes, func(r Route) bool { return r.localURL() == local })
	if at < 0 {
		t.Fatalf("%q is not the proxy's", local)
	}
	return l.Routes[at]
}

// effective returns the value that the command will use for a variable, or for a key of Codex.
func effective(t *testing.T, l *Launch, name string) string {
	t.Helper()
	if path := flagValue(l.Args[1:], "--settings"); path != "" {
		settings, err := readJSONLayers(path)
		if err != nil {
			t.Fatal(err)
		}
		return settings.get("env", name).value
	}
	if name == strings.ToUpper(name) {
		return l.Env[name]
	}
	var overrides layers
	for _, override := range findFlags(l.Args, "-c", "--config") {
		overrides = append(overrides, layer{"-c", parseCodexOverride(override.value)})
	}
	return overrides.get(strings.Split(name, ".")...).value
}

const (
	own         = "http://127.0.0.1:1/own"
	claudeOwn   = `{"env":{"ANTHROPIC_BASE_URL":"` + own + `"}}`
	claudeOther = `{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:1/other"}}`
	codexOwn    = "model_provider = 'mine'\n[model_providers.mine]\nbase_url = '" + own + "'\n"
	claudeLocal = ".claude/settings.local.json"
	geminiOther = "GOOGLE_GEMINI_BASE_URL=http://127.0.0.1:1/other"
	program     = "\x7fELF"
)

func TestEachSettingLeadsThroughTheProxyToWhatItNamed(t *testing.T) {
	const mine = "model_providers.mine.base_url"
	codex := files{"home/.codex/config.toml": codexOwn, "opt/codex": program}
	cases := []struct {
		setup
		setting, want string
	}{
		{setup{name: "Anthropic by default", command: "app"}, anthropicVariable, anthropicURL},
		{setup{name: "OpenAI by default", command: "app", env: "OPENAI_BASE_URL="}, openAIVariable, openAIURL},
		{setup{name: "Gemini by default", command: "app"}, geminiVariable, geminiURL},
		{setup{name: "an earlier value", command: "app", env: "OPENAI_BASE_URL=" + own + "/"}, openAIVariable, own},
		{setup{name: "a value from env", command: "env ANTHROPIC_BASE_URL=" + own + " claude"}, anthropicVariable, own},

		{setup{name: "Claude's global file", command: "claude", files: files{"home/.claude.json": claudeOwn}}, anthropicVariable, own},
		{setup{name: "Claude's file with a mark and CRLF", command: "claude", files: files{"home/.claude/settings.json": "\ufeff" + claudeOwn + "\r\n"}}, anthropicVariable, own},
		{setup{name: "Claude's project over its user", command: "claude -p hi", files: files{
			"home/.claude/settings.json": claudeOther, "home/project/.claude/settings.json": claudeOwn,
		}}, anthropicVariable, own},
		{setup{name: "Claude's trusted project", command: "claude", files: files{
			"home/.claude.json":                        `{"projects":{"ROOT/home/project":{"hasTrustDialogAccepted":true}}}`,
			"home/project/.claude/settings.local.json": claudeOwn,
		}}, anthropicVariable, own},
		{setup{name: "Claude's repository over its folder", command: "claude -p hi", dir: "home/project/src", files: files{
			"home/project/.git/HEAD": "", "home/project/" + claudeLocal: claudeOwn, "home/project/src/" + claudeLocal: claudeOther,
		}}, anthropicVariable, own},
		{setup{name: "Claude's repository beside its own flag", command: "claude -p hi --settings {}", dir: "home/project/src", files: files{
			"home/project/.git/HEAD": "", "home/project/" + claudeLocal: claudeOwn, "home/project/src/a": "",
		}}, anthropicVariable, own},
		{setup{name: "Claude's trusted main worktree", command: "claude", files: files{
			"home/.claude.json":                     `{"projects":{"ROOT/main":{"hasTrustDialogAccepted":true}}}`,
			"home/project/.git":                     "gitdir: ROOT/main/.git/worktrees/project\n",
			"main/.git/worktrees/project/commondir": "../..\n",
			"main/" + claudeLocal:                   claudeOwn,
		}}, anthropicVariable, own},
		{setup{name: "Claude's submodule", command: "claude -p hi", dir: "home/project/lib/src", files: files{
			"home/project/.git/modules/lib/HEAD": "", "home/project/lib/.git": "gitdir: ../.git/modules/lib", "home/project/lib/src/a": "",
			"home/project/" + claudeLocal: claudeOther, "home/project/lib/" + claudeLocal: claudeOwn,
		}}, anthropicVariable, own},
		{setup{name: "Claude's home as a repository", command: "claude -p hi", files: files{
			"home/.git/HEAD": "", "home/" + claudeLocal: claudeOther,
		}}, anthropicVariable, anthropicURL},
		{setup{name: "Claude's sources", command: "claude -p --setting-sources user", files: files{
			"home/.claude/settings.json": claudeOwn, "home/project/.claude/settings.json": claudeOther,
		}}, anthropicVariable, own},
		{setup{name: "Claude's last flag", command: "claude --settings " + claudeOther + " --settings=s.json", files: files{"home/project/s.json": claudeOwn}}, anthropicVariable, own},
		{setup{name: "Claude's installer", command: "ROOT/claude/versions/2.1.0", files: files{"claude/versions/2.1.0": program, "home/.claude.json": claudeOwn}}, anthropicVariable, own},

		{setup{name: "Codex by default", command: "codex"}, "openai_base_url", openAIURL},
		{setup{name: "Codex and the variable", command: "codex", env: "OPENAI_BASE_URL=" + own}, "openai_base_url", own},
		{setup{name: "Codex's -c", command: "codex exec --config=openai_base_url=" + own + " -- -c"}, "openai_base_url", own},
		{setup{name: "Codex's inline table", command: `codex -cmodel_providers.mine={base_url="` + own + `"}`}, mine, own},
		{setup{name: "Codex's server for one client", command: "codex app-server --listen stdio://"}, "openai_base_url", openAIURL},
		{setup{name: "Codex's system file", command: "codex", files: files{"etc/codex/config.toml": codexOwn}}, mine, own},
		{setup{name: "Codex and Ollama", command: "codex --oss --local-provider ollama"}, "CODEX_OSS_BASE_URL", "http://localhost:11434/v1"},
		{setup{name: "Codex by path", command: "ROOT/opt/codex", files: codex}, mine, own},
		{setup{name: "Codex through npx", command: "npx -y @openai/codex@latest", files: codex}, mine, own},
		{setup{name: "Codex through npx -p", command: "npx -p @openai/codex codex", files: codex}, mine, own},
		{setup{name: "Codex through timeout", command: "timeout 60 codex", files: codex}, mine, own},
		{setup{name: "Codex as a wrapper's argument", command: "firejail ROOT/opt/codex", files: codex}, mine, own},

		{setup{name: "Gemini's .env", command: "gemini", files: files{"home/.gemini/.env": "odd line\r\nexport GOOGLE_GEMINI_BASE_URL='" + own + "' # ours\r\n"}}, geminiVariable, own},
		{setup{name: "Gemini's trusted project", command: "gemini", files: files{
			"home/.gemini/trustedFolders.json": `{"ROOT/home":"TRUST_FOLDER"}`, "home/project/.env": "GOOGLE_GEMINI_BASE_URL=" + own,
		}}, geminiVariable, own},
		{setup{name: "Gemini's --ignore-env", command: "gemini --skip-trust --ignore-env", files: files{
			"home/project/.env": geminiOther, "home/.env": geminiVariable + "=" + own,
		}}, geminiVariable, own},
		{setup{name: "Gemini's ignoreLocalEnv", command: "gemini", files: files{
			"home/.gemini/settings.json": `{"advanced":{"ignoreLocalEnv":true}}`, "home/project/.env": geminiOther,
		}}, geminiVariable, geminiURL},
		{setup{name: "Gemini's own file under --ignore-env", command: "gemini --skip-trust --ignore-env", files: files{
			"home/project/.gemini/.env": geminiVariable + "=" + own,
		}}, geminiVariable, own},
		{setup{name: "Gemini's excludedEnvVars", command: "gemini --skip-trust", files: files{
			"home/.gemini/settings.json": `{"advanced":{"excludedEnvVars":["DEBUG","GOOGLE_GEMINI_BASE_URL"]}}`, "home/project/.env": geminiOther,
		}}, geminiVariable, geminiURL},
		{setup{name: "Gemini in a region", command: "gemini", env: "GOOGLE_CLOUD_LOCATION=us-east5"}, vertexVariable, "https://us-east5-aiplatform.googleapis.com"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			launch, err := c.prepare(t)
			if err != nil {
				t.Fatal(err)
			}
			if got := behind(t, launch, effective(t, launch, c.setting)).Upstream.String(); got != c.want {
				t.Errorf("%s leads to %s, want %s", c.setting, got, c.want)
			}
		})
	}
}

func TestWhatCannotBeOverriddenIsRefusedByName(t *testing.T) {
	const oauth = `{"security":{"auth":{"selectedType":"oauth-personal"}}}`
	cases := []struct {
		setup
		want string
	}{
		{setup{command: "app", env: "OPENAI_BASE_URL=secret"}, "OPENAI_BASE_URL is not"},
		{setup{command: "app", env: "OPENAI_BASE_URL=http://me:secret@127.0.0.1"}, "OPENAI_BASE_URL has a user"},
		{setup{command: "claude", env: "CLAUDE_CODE_USE_BEDROCK=1"}, "CLAUDE_CODE_USE_BEDROCK"},
		{setup{command: "claude", env: "ANTHROPIC_UNIX_SOCKET=s"}, "ANTHROPIC_UNIX_SOCKET"},
		{setup{command: "claude", files: files{"home/.claude/settings.json": `{"env":{"CLAUDE_CODE_USE_VERTEX":true}}`}}, "env.CLAUDE_CODE_USE_VERTEX in"},
		{setup{command: "claude", files: files{"home/.claude/settings.json": `{"env":`}}, "settings.json cannot be read"},
		{setup{command: "claude", files: files{"home/.claude/remote-settings.json": claudeOwn}}, "remote-settings.json"},
		{setup{command: "claude", files: files{systemFolder("/etc/claude-code", "/Library/Application Support/ClaudeCode", "") + "/managed-settings.d/a.json": claudeOwn}}, "a.json"},
		{setup{command: "claude", files: files{"home/project/.claude/settings.json": claudeOwn}}, "not trusted"},
		{setup{command: "claude --bg hi"}, "--bg"},
		{setup{command: "codex -c model_provider=amazon-bedrock"}, "model_provider in -c"},
		{setup{command: "codex", files: files{"etc/codex/managed_config.toml": codexOwn}}, "model_providers.mine.base_url in"},
		{setup{command: "codex", files: files{"home/.codex/config.toml": "= ="}}, "config.toml cannot be read"},
		{setup{command: "codex", files: files{"home/.codex/.env": "NO_PROXY=.corp"}}, "NO_PROXY in"},
		{setup{command: "codex --remote=unix://"}, "--remote"},
		{setup{command: "codex app ."}, "app would"},
		{setup{command: "codex app-server -c a=1 proxy"}, "app-server proxy"},
		{setup{command: "codex app-server daemon start"}, "app-server daemon"},
		{setup{command: "gemini --skip-trust", env: "GEMINI_RESTRICTED_MODE=true", files: files{"home/project/.env": geminiOther}}, "not trusted"},
		{setup{command: "gemini", env: "GEMINI_CLI_TRUST_WORKSPACE=false", files: files{
			"home/.gemini/trustedFolders.json": `{"ROOT/home":"TRUST_FOLDER"}`, "home/project/.env": geminiOther,
		}}, "not trusted"},
		{setup{command: "gemini", files: files{"home/.gemini/settings.json": "// mine\n" + oauth}}, "security.auth.selectedType in"},
		{setup{command: "gemini --skip-trust", files: files{"home/project/.gemini/settings.json": oauth}}, "security.auth.selectedType in"},
		{setup{command: "gemini", files: files{"home/.env": "GOOGLE_GENAI_USE_GCA=true"}}, "GOOGLE_GENAI_USE_GCA in"},
		{setup{command: "gemini", files: files{"home/project/.env": "GOOGLE_GEMINI_BASE_URL=" + own}}, "not trusted"},
		{setup{command: "gemini", env: "GEMINI_SANDBOX=docker"}, "GEMINI_SANDBOX"},
		{setup{command: "opencode run --attach " + own}, "--attach"},
		{setup{command: "sudo -u ada claude"}, "sudo"},
		{setup{command: "env -i codex"}, "env"},
		{setup{command: "sh -c npx·@openai/codex"}, "openai_base_url"},
		{setup{command: "./go.sh", files: files{"home/project/go.sh": "#!/bin/sh\nexec $HOME/bin/codex\n", "home/bin/codex": program}}, "openai_base_url"},
		{setup{command: "sh -c ~/bin/claude", files: files{"home/.claude.json": claudeOwn, "home/bin/claude": program}}, "env.ANTHROPIC_BASE_URL in"},
		{setup{command: "./gemini", files: files{"home/project/gemini": "#!/bin/bash\nexport GOOGLE_GEMINI_BASE_URL=secret\n"}}, "GOOGLE_GEMINI_BASE_URL, as"},
	}
	for _, c := range cases {
		t.Run(c.want, func(t *testing.T) {
			_, err := c.prepare(t)
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: got %v, want an error that has %q and no value", c.command, err, c.want)
			}
		})
	}
}

func TestOtherProgramsAreLeftAsTheyAre(t *testing.T) {
	contrary := files{
		"home/.codex/config.toml": "= =", "home/project/codex/notes": "",
		"home/project/go.sh": "#!/bin/sh\n# once npx @openai/codex\nls ./codex\n",
	}
	for _, command := range []string{"python app.py --model claude", "app ./codex", "./go.sh", "env -i app", "node app.js --model gemini"} {
		launch, err := setup{command: command, env: "CLAUDE_CODE_USE_BEDROCK=1", files: contrary}.prepare(t)
		if err != nil || launch.Agent != "" || strings.Join(launch.Args, " ") != command {
			t.Errorf("%s became %+v, %v", command, launch, err)
		}
	}
}

func TestCodexGoesToChatGPTOnlyByDefault(t *testing.T) {
	for env, want := range map[string]*url.URL{"": chatGPT, "OPENAI_BASE_URL=" + own: nil} {
		launch, err := setup{command: "codex", env: env}.prepare(t)
		if err != nil {
			t.Fatal(err)
		}
		if got := behind(t, launch, effective(t, launch, "openai_base_url")).SignedIn; got != want {
			t.Errorf("with %q, a sign-in leads to %v", env, got)
		}
	}
}

func TestToolgateTakesOverTheAgentsHTTPProxy(t *testing.T) {
	settings := files{
		"home/.claude/settings.json": `{"env":{"HTTPS_PROXY":"` + own + `"}}`,
		"home/.codex/.env":           "HTTPS_PROXY=" + own,
		"home/.gemini/.env":          "HTTPS_PROXY=" + own,
	}
	for _, command := range []string{"claude", "codex", "gemini"} {
		launch, err := setup{command: command, files: settings}.prepare(t)
		if err != nil || launch.Outbound["HTTPS_PROXY"] != own {
			t.Errorf("%s: got %+v, %v", command, launch, err)
		}
	}
}

func TestLoopbackIsAddedToNoProxy(t *testing.T) {
	for env, want := range map[string]string{"": "127.0.0.1", "no_proxy=.corp": ".corp,127.0.0.1", "NO_PROXY=*": "*"} {
		launch, err := setup{command: "app", env: env}.prepare(t)
		if err != nil || launch.Env["NO_PROXY"] != want || launch.Env["no_proxy"] != want {
			t.Errorf("with %q, got %+v, %v", env, launch, err)
		}
	}
}
