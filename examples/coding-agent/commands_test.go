package codingagent_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy/decision"
)

// commandsIn reads a file of one command a line, with \n for a line break.
// The tests only judge these commands, and never run them.
func commandsIn(t testing.TB, file string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	var commands []string
	for line := range strings.Lines(string(text)) {
		commands = append(commands, strings.ReplaceAll(strings.TrimSpace(line), `\n`, "\n"))
	}
	return commands
}

// missed.txt holds what the README says that the pack cannot see.
func TestCommands(t *testing.T) {
	engine := newEngine(t, usual)
	for file, want := range map[string]decision.Code{
		"ordinary.txt": allowed, "missed.txt": allowed, "blocked.txt": decision.CommandNotAllowed,
	} {
		t.Run(file, func(t *testing.T) {
			for _, command := range commandsIn(t, file) {
				wantCode(t, engine, want, shellCalls(command)...)
			}
		})
	}
}

func TestRespellingNeverChangesTheVerdict(t *testing.T) {
	engine := newEngine(t, usual)
	for file, want := range map[string]decision.Code{"ordinary.txt": allowed, "blocked.txt": decision.CommandNotAllowed} {
		t.Run(file, func(t *testing.T) {
			r := respeller{rand.New(rand.NewPCG(1, 2))}
			for _, command := range commandsIn(t, file) {
				var calls []call
				for range 20 {
					calls = append(calls, bash(r.respell(t, command)))
				}
				wantCode(t, engine, want, calls...)
			}
		})
	}
}

func TestFlagsMayComeInAnyOrder(t *testing.T) {
	engine := newEngine(t, usual)
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct{ start, operands, flags string }{
		{"rm", "build ~", "-r,-f,-v,--one-file-system"},
		{"git push", "origin main", "-f,-u,--no-verify,-o ci.skip"},
		{"git push", "origin main", "--force-with-lease,-q,--atomic"},
		{"git push", "origin +topic", "-u,--receive-pack x"},
		{"npm", "publish", "--access public,--tag next,--provenance"},
		{"kubectl", "delete namespace shop", "--context prod,--wait=false,-o name"},
		{"terraform apply", "", "-destroy,-auto-approve,-var a=b"},
		{"grep", "KEY .env", "-n,-i,-A 2,--color=never"},
		{"sed", "s/a/b/ .mcp.json", "-i,-E"},
	} {
		for range 30 {
			words := strings.Fields(c.operands)
			for flag := range strings.SplitSeq(c.flags, ",") {
				words = slices.Insert(words, random.IntN(len(words)+1), flag)
			}
			wantCode(t, engine, decision.CommandNotAllowed, bash(c.start+" "+strings.Join(words, " ")))
		}
	}
}

// The one-liners are NL2Bash's data/bash/all.cm. Some of them do not parse, and
// some do what the pack is there to stop.
func TestEverydayOneLinersPass(t *testing.T) {
	folder := os.Getenv("TOOLGATE_CORPUS")
	text, err := fs.ReadFile(os.DirFS(folder), "nl2bash/all.cm")
	if folder == "" || errors.Is(err, fs.ErrNotExist) {
		t.Skip("TOOLGATE_CORPUS has no nl2bash/all.cm")
	}
	if err != nil {
		t.Fatal(err)
	}
	engine := newEngine(t, usual)
	commands := strings.Split(strings.TrimSpace(string(text)), "\n")
	passed := 0
	for _, command := range commands {
		got := bash(command).propose(t, engine)
		if got.Allowed() {
			passed++
			continue
		}
		t.Logf("%s %s: %s", got.Code, got.Findings[0].Rule, command)
	}
	t.Logf("%d of %d pass", passed, len(commands))
	if passed*100 < len(commands)*97 {
		t.Error("that is under 97%")
	}
}
