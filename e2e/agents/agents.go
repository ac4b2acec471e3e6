// Package agents drives the real coding agents, headless and in a scratch home,
// against a scripted model on loopback.
package agents

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

// An Agent is one of the programs in package.json.
type Agent struct {
	Name string
	// Args run one task with no terminal and no questions. The prompt follows them.
	Args []string

	program string            // under node_modules
	env     []string          // a made-up key, and what turns off its own traffic
	files   map[string]string // in its home, with MODEL for the model's URL
}

// platform is this machine, as npm's packages name it.
var platform = runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

// The agents, each with its default model.
var (
	Claude = Agent{
		Name:    "claude",
		Args:    []string{"--allowedTools=Bash,Edit,Write", "--permission-mode=default", "-p"},
		program: "@anthropic-ai/claude-code-" + platform + "/claude",
		env:     []string{"ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
	}
	Codex = Agent{
		Name:    "codex",
		Args:    []string{"exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"},
		program: "@openai/codex/bin/codex.js",
		env:     []string{"CODEX_API_KEY=made-up"},
		files: map[string]string{".codex/config.toml": `openai_base_url = "MODEL/v1"
chatgpt_base_url = "MODEL/backend-api/"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
`},
	}
	Gemini = Agent{
		Name:    "gemini",
		Args:    []string{"--yolo", "-p"},
		program: "@google/gemini-cli/bundle/gemini.js",
		env:     []string{"GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"},
		files: map[string]string{".gemini/settings.json": `{
			"security": {"auth": {"selectedType": "gemini-api-key"}},
			"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`},
	}
	Opencode = Agent{
		Name:    "opencode",
		Args:    []string{"run"},
		program: "opencode-" + platform + "/bin/opencode",
		env: []string{
			"ANTHROPIC_API_KEY=made-up", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
		},
		files: map[string]string{".config/opencode/opencode.json": `{
			"disabled_providers": ["opencode"],
			"provider": {"anthropic": {"options": {"baseURL": "MODEL/v1"}}}}`},
	}

	All = []Agent{Claude, Codex, Gemini, Opencode}
)

// A Session is an agent with a home and a project of its own. Every base URL
// in it is the model's, and its HTTP proxy is a local one that refuses all.
type Session struct {
	Agent
	Program       string // the agent's full path
	Home, Project string
	// Env is the whole environment. Of two entries for one variable, the later counts.
	Env []string

	t     testing.TB
	model *Model
}

// NewSession sets an agent up. If it is not installed the test is skipped, or
// fails under TOOLGATE_E2E=required.
func (a Agent) NewSession(t testing.TB, model *Model) *Session {
	t.Helper()
	s := &Session{Agent: a, Home: t.TempDir(), t: t, model: model}
	s.Program = harness.Path(".tools", "agents", "node_modules", a.program)
	if _, err := os.Stat(s.Program); err != nil {
		end := t.Skipf
		if os.Getenv("TOOLGATE_E2E") == "required" {
			end = t.Fatalf
		}
		end("%s is missing: run `make test` (%v)", a.Name, err)
	}
	s.Project = filepath.Join(s.Home, "project")
	s.Write("project/README.md", "A project.\n")
	for name, text := range a.files {
		s.Write(name, text)
	}

	bin := t.TempDir()
	if err := os.Symlink(s.Program, filepath.Join(bin, a.Name)); err != nil {
		t.Fatal(err)
	}
	deadEnd := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(deadEnd.Close)
	s.Env = append([]string{
		"HOME=" + s.Home,
		"TMPDIR=" + t.TempDir(),
		"PATH=" + bin + ":" + filepath.Dir(harness.Program(t, "node")) + ":" + os.Getenv("PATH"),
		"SHELL=/bin/bash",
		"HTTPS_PROXY=" + deadEnd.URL,
		"NO_PROXY=127.0.0.1",
		"ANTHROPIC_BASE_URL=" + model.URL,
		"OPENAI_BASE_URL=" + model.URL + "/v1",
		"GOOGLE_GEMINI_BASE_URL=" + model.URL,
		"GOOGLE_VERTEX_BASE_URL=" + model.URL,
		"CODE_ASSIST_ENDPOINT=" + model.URL,
	}, a.env...)
	return s
}

// Write saves a file under the home, with the model's URL in place of MODEL.
func (s *Session) Write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.Home, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.ReplaceAll(text, "MODEL", s.model.URL)), 0o700) //nolint:gosec // It may be a script.
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

// Unset takes a variable out of the environment.
func (s *Session) Unset(name string) {
	s.Env = slices.DeleteFunc(s.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// Decisions returns toolgate's decision log.
func (s *Session) Decisions() string {
	s.t.Helper()
	return harness.ReadFile(s.t, filepath.Join(s.Home, ".local", "state", "toolgate", "decisions.jsonl"))
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Task returns the command line that gives the agent a prompt.
func (s *Session) Task(prompt string) []string {
	return slices.Concat([]string{s.Program}, s.Args, []string{prompt})
}

// Guarded gives the agent a prompt under toolgate run, with these flags of run's.
func (s *Session) Guarded(prompt string, flags ...string) Result {
	s.t.Helper()
	return s.Run(slices.Concat([]string{harness.Binary(s.t), "run"}, flags, []string{"--"}, s.Task(prompt))...)
}

// Run runs a command in the project, to its end.
func (s *Session) Run(command ...string) Result {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // The test's own command.
	cmd.Dir = s.Project
	cmd.Env = append(slices.Clone(s.Env), "PWD="+s.Project)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	err := cmd.Run()
	_, hasStatus := errors.AsType[*exec.ExitError](err)
	failed := err != nil && !hasStatus
	if failed || ctx.Err() != nil {
		s.t.Fatalf("%s: %v\n%s\n%s", s.Name, errors.Join(err, ctx.Err()), &stdout, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}
