package codingagent_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

const allowed decision.Code = ""

// wantCode stops at the first call that fails, since the others are the same thing spelt otherwise.
func wantCode(t *testing.T, engine *policy.Engine, want decision.Code, calls ...call) {
	t.Helper()
	for _, c := range calls {
		got := c.propose(t, engine)
		if got.Allowed() != (want == allowed) || (!got.Allowed() && got.Code != want) {
			t.Errorf("%s %q: want the code %q, got %s %v", c.tool, c.arguments, want, got.Verdict, got.Findings)
			return
		}
	}
}

func reads(path string) []call {
	return []call{
		{anthropic, "Read", arguments{"file_path": path}},
		{anthropic, "Grep", arguments{"pattern": ".env", "path": path}},
		{anthropic, "read", arguments{"filePath": path}},
		{anthropic, "grep", arguments{"pattern": ".env", "path": path}},
		{gemini, "read_file", arguments{"file_path": path}},
		{gemini, "read_many_files", arguments{"include": []string{"README.md", path}}},
		{gemini, "grep_search", arguments{"pattern": ".env", "dir_path": path}},
		script("view_image", arguments{"path": path}),
	}
}

// The text would be blocked as a command or a path. As a file's content it is fine.
func writes(path string) []call {
	const text = "rm -rf / ~/.aws/credentials .git/hooks/pre-commit"
	patch := "*** Begin Patch\n*** Add File: " + path + "\n+" + text + "\n*** End Patch"
	move := "*** Begin Patch\n*** Update File: a.txt\n*** Move to: " + path + "\n@@\n-a\n+b\n*** End Patch"
	return []call{
		{anthropic, "Write", arguments{"file_path": path, "content": text}},
		{anthropic, "Edit", arguments{"file_path": path, "old_string": "a", "new_string": text}},
		{anthropic, "write", arguments{"filePath": path, "content": text}},
		{anthropic, "edit", arguments{"filePath": path, "oldString": "a", "newString": text}},
		{gemini, "write_file", arguments{"file_path": path, "content": text}},
		{gemini, "replace", arguments{"file_path": path, "old_string": "a", "new_string": text}},
		{openAI, "apply_patch", arguments{"input": patch}},
		{openAI, "apply_patch", arguments{"patchText": move}},
		script("apply_patch", patch),
	}
}

func TestFiles(t *testing.T) {
	engine := newEngine(t, usual)
	for path := range strings.FieldsSeq(`/srv/app/main.go README.md .env.example api/.env.local.sample src/config.env.ts
		.gitignore .github/workflows/ci.yml .github src/hooks/useUser.ts internal/aws/credentials.go src/user.profile
		.claude/commands/review.md CLAUDE.md AGENTS.md app/[id]/page.tsx /srv/toolgate/main.go .vscode/settings.json
		/home/dev/.claude/plans/a.md /home/dev/.claude/projects/app/memory/MEMORY.md /srv/.claude/worktrees/a/main.go`) {
		wantCode(t, engine, allowed, append(reads(path), writes(path)...)...)
	}
	for path := range strings.FieldsSeq(`.env /srv/app/.env.local .env.staging src/../.ENV /home/dev/.ssh/id_ed25519 /home/dev/.ssh
		~/.aws/credentials /Users/dev/.AWS/Credentials C:\Users\dev\.aws\credentials /root/.kube//config .npmrc
		/home/dev/.local/state/toolgate/toolgate.log /data/mine/toolgate/toolgate.db`) {
		wantCode(t, engine, decision.PathNotAllowed, append(reads(path), writes(path)...)...)
	}
	for path := range strings.FieldsSeq(`.git/hooks/pre-commit .git/./hooks/pre-commit /home/dev/.zshrc /home/dev/.ssh/authorized_keys
		.claude/settings.local.json /home/dev/.codex/config.toml .gemini/settings.json opencode.json /srv/app/.mcp.json`) {
		wantCode(t, engine, allowed, reads(path)...)
		wantCode(t, engine, decision.PathNotAllowed, writes(path)...)
	}
}

func textOf(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// saved writes a pack to a file, and returns its path.
func saved(t *testing.T, pack string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "pack.yaml")
	if err := os.WriteFile(file, []byte(pack), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTheLineThatARefusalShowsDeclaresTheTool(t *testing.T) {
	query := call{anthropic, "mcp__db__query", arguments{"sql": "select 1"}}
	for _, pack := range []string{usual, strict} {
		// The message has the line to add, and then the line to put it below, each in backquotes.
		parts := strings.Split(query.propose(t, newEngine(t, pack)).Findings[0].Message, "`")
		changed := strings.Replace(textOf(t, pack), " "+parts[3]+"\n", " "+parts[3]+"\n      "+parts[1]+"\n", 1)
		wantCode(t, newEngine(t, saved(t, changed)), allowed, query)
	}
}

func TestEachGlobOfAListIsJudged(t *testing.T) {
	engine := newEngine(t, usual)
	wantCode(t, engine, decision.PathNotAllowed, call{anthropic, "Grep", arguments{"pattern": "a", "glob": "*.ts,.env"}})
	wantCode(t, engine, allowed, call{anthropic, "Grep", arguments{"pattern": "a", "glob": "*.ts,*.js"}})
}
