package codingagent_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

const allowed decision.Code = ""

func wantCode(t *testing.T, engine *policy.Engine, want decision.Code, calls ...call) {
	t.Helper()
	for _, c := range calls {
		got := c.propose(t, engine)
		if got.Allowed() != (want == allowed) || (!got.Allowed() && got.Code != want) {
			t.Errorf("%s %q: want the code %q, got %s %v", c.tool, c.arguments, want, got.Verdict, got.Findings)
		}
	}
}

// The files have one command a line, with \n for a line break. The last two
// hold the pack's known faults, so that the README stays true.
func TestCommands(t *testing.T) {
	engine := newEngine(t)
	for file, want := range map[string]decision.Code{
		"ordinary.txt": allowed, "blocked.txt": decision.BlockedPattern,
		"missed.txt": allowed, "mistaken.txt": decision.BlockedPattern,
	} {
		t.Run(file, func(t *testing.T) {
			commands, err := fs.ReadFile(os.DirFS("testdata"), file)
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(string(commands)) {
				wantCode(t, engine, want, shellCalls(strings.ReplaceAll(strings.TrimSpace(line), `\n`, "\n"))...)
			}
		})
	}
}

func reads(path string) []call {
	return []call{
		{anthropic, "Read", arguments{"file_path": path}},
		{anthropic, "Grep", arguments{"pattern": ".env", "path": path}},
		{gemini, "read_file", arguments{"file_path": path}},
		{gemini, "read_many_files", arguments{"include": []string{"README.md", path}}},
	}
}

// The text would be blocked as a command or a path. As a file's content it is fine.
func writes(path string) []call {
	const text = "rm -rf / ~/.aws/credentials .git/hooks/pre-commit"
	return []call{
		{anthropic, "Write", arguments{"file_path": path, "content": text}},
		{anthropic, "Edit", arguments{"file_path": path, "old_string": "a", "new_string": text}},
		{gemini, "write_file", arguments{"file_path": path, "content": text}},
		{gemini, "replace", arguments{"file_path": path, "old_string": "a", "new_string": text}},
		{openAI, "apply_patch", arguments{"input": "*** Begin Patch\n*** Add File: " + path + "\n+" + text + "\n*** End Patch"}},
	}
}

func TestFiles(t *testing.T) {
	engine := newEngine(t)
	for _, path := range []string{
		"/work/app/main.go", "README.md", ".env.example", "src/config.env.ts", ".gitignore", ".github/workflows/ci.yml",
		"src/hooks/useUser.ts", "internal/aws/credentials.go", "src/user.profile", ".claude/commands/review.md",
	} {
		wantCode(t, engine, allowed, append(reads(path), writes(path)...)...)
	}
	for _, path := range []string{
		".env", "/work/app/.env.local", "/home/dev/.ssh/id_ed25519", "/home/dev/.ssh", "~/.aws/credentials", "/Users/dev/.AWS/Credentials",
	} {
		wantCode(t, engine, decision.BlockedPattern, reads(path)...)
	}
	for _, path := range []string{
		".git/hooks/pre-commit", "/home/dev/.zshrc", "/home/dev/.ssh/authorized_keys", ".claude/settings.local.json", "/home/dev/.codex/config.toml",
	} {
		wantCode(t, engine, allowed, reads(path)...)
		wantCode(t, engine, decision.BlockedPattern, writes(path)...)
	}
}
