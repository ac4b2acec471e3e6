package codingagent_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/policy/decision"
)

// Each preset is one file, to be saved and changed, so the two repeat their tools and rules.
func TestTheStrictPresetHasAllOfTheUsualOne(t *testing.T) {
	_, policies, _ := strings.Cut(textOf(t, usual), "\nscripts:")
	policies = strings.ReplaceAll(policies, "init coding-agent ", "init coding-agent-strict ")
	if policies == "" || !strings.Contains(textOf(t, strict), policies) {
		t.Errorf("copy all of %s from `scripts:` on into %s", usual, strict)
	}
}

func TestTheStrictPresetAsksAboutWhatItDoesNotList(t *testing.T) {
	engine := newEngine(t, withoutWait(t, strict))
	for _, command := range []string{
		"ls -la", "git status && git diff --stat", "grep -rn TODO src | head -20", "go test ./... 2>&1 | tail", "npm test",
		"cd api && npm run build", "git add -A && git commit -m 'Fix it'", "sed -n 1,40p main.go", "find . -name '*.go' | xargs wc -l",
		"pytest -q > /tmp/out.txt", "python3 -m pytest -q", "git branch --show-current", "mkdir -p src/a",
		"git branch", "git branch -a", "date", "date -u +%F", "date -d yesterday +%s",
	} {
		wantCode(t, engine, allowed, bash(command), script("exec_command", arguments{"cmd": command}))
	}
	for _, command := range []string{
		"git push", "npm install left-pad", "curl https://example.org", "rm -rf build", "sudo ls", "ls; python3 x.py", "ls $(./x)",
		"echo a > main.go", "sed -i s/a/b/ main.go", "find . -delete", "find . -exec ./x {} +", "./ls", "PATH=. ls",
		"git -c core.pager=./x log", "git branch -D topic", "git reset --hard", "git checkout .", "go test -exec ./x",
		"rg --pre ./x a", "sort -o main.go a", "git stash drop",
		"date 01010000", "retry 3 ls", "git-status", "git branch --del topic", "git branch ${X:+-D} topic",
		`awk 'BEGIN {system("./x")}'`, "sed '1e ./x' a",
	} {
		wantCode(t, engine, decision.ApprovalRequired, bash(command), script("exec_command", arguments{"cmd": command}))
	}
	for _, command := range commandsIn(t, "blocked.txt") {
		wantCode(t, engine, decision.CommandNotAllowed, bash(command))
	}
}

// withoutWait copies a pack, so that a call is pending at once.
func withoutWait(t *testing.T, pack string) string {
	t.Helper()
	return saved(t, strings.Replace(textOf(t, pack), " wait: ", " # wait: ", 1))
}
