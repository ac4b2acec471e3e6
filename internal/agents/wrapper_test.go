//go:build unix

package agents

import (
	"strings"
	"testing"
)

var project = files{
	"home/project/package.json": `{"scripts":{"agent":"codex exec hi","outer":"npm run agent","loop":"npm run loop",
		"prelate":"FOO=1 codex","late":"true","test":"codex","say":"echo codex","codex":"echo hi","ask":"claude hi"}}`,
	"home/project/node_modules/.bin/codex":  program,
	"home/project/node_modules/.bin/claude": program,
	"home/project/fake/claude":              program,
	"home/project/say.sh":                   "#!/bin/sh\necho uses @openai/codex\necho 'try: npx @openai/codex'\nls -l node_modules/.bin/codex\ncat <<EOF\nnpx @openai/codex\nEOF\n",
	"home/project/path.sh":                  "#!/bin/sh\nexport PATH=\"$(npm bin):$PATH\"\nif true; then codex; fi\n",
	"home/project/clean.sh":                 "#!/bin/sh\ncat <<EOF\nhi\nEOF\nexec /usr/bin/env -i \\\n claude\n",
}

func TestAnAgentThatWouldMissItsGuardIsRefused(t *testing.T) {
	for want, commands := range map[string][]string{
		"changes PATH": {
			"npm run agent", "npm test", "pnpm agent", "yarn run outer", "npm run late", "timeout 9 npm run agent", "npx -c codex·exec",
			"sh -c npm·run·agent", "./path.sh", "sh -c PATH=$PWD/node_modules/.bin:$PATH;·codex·exec·hi",
			"sh -c PATH=node_modules/.bin:$PATH·codex", "sh -c env·PATH=/dir·codex",
		},
		"another environment": {
			"sh -c env·-i·PATH=/dir·claude·hi", "sh -c true&&sudo·-u·ada·claude", "./clean.sh", "/usr/bin/env -i claude",
			"env -i sh -c claude", "ssh host claude·hi", "sudo -u test claude", "sh -c docker·run·image·claude", "sh -c env·-u·PATH·gemini",
		},
		"ANTHROPIC_BASE_URL, as": {"sh -c unset·ANTHROPIC_BASE_URL;fake/claude"},
		"by path or package":     {"wrap node_modules/.bin/codex", `sh -c echo·"$(npx·@openai/codex)"`, "sh -c A=node_modules/.bin/codex;$A"},
		"elsewhere": {
			"codex -c a=1 cloud", "codex --search cloud", "codex -mx cloud", "codex --new x cloud", "claude --model x agents",
			"claude --add-dir a b --verbose attach", "opencode --log-level INFO attach", "wrap fake/claude --bg",
		},
	} {
		for _, command := range commands {
			_, err := setup{command: command, files: project}.prepare(t)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want an error that has %q", command, err, want)
			}
		}
	}
}

func TestACommandKeepsItsArgumentsUnlessTheyAreAnAgents(t *testing.T) {
	for _, command := range []string{
		"echo @openai/codex", "echo fake/claude x", "echo npx @openai/codex", "timeout 5 echo codex", "./say.sh", "app @openai/codex",
		"npm install @openai/codex", "npx -y cowsay codex", "npm run say", "npm run loop", "npm run codex", "yarn codex",
		"app say·why·sudo·claude·fails", "sh -c command·-v·codex", "sh -c docker·logs·codex", `python -c print("@openai/codex")`,
		// Variables guard these.
		"wrap fake/claude x", "npm run ask",
		// Interceptors guard these.
		"sh -c codex", "sh -c PATH=$PATH:/dir;codex", "sh -c PATH=$HOME/bin:$PATH;codex", "sh -c env·-u·CI·A=1·codex·-i·a.png",
	} {
		launch, err := setup{command: command, files: project}.prepare(t)
		if err != nil || launch.Agent != "" || strings.Join(launch.Args, " ") != strings.ReplaceAll(command, "·", " ") {
			t.Errorf("%s became %+v, %v", command, launch, err)
		}
	}
}

func TestAPromptOrAValueIsNoSubcommand(t *testing.T) {
	for _, command := range []string{
		"codex exec cloud", "codex --search exec cloud", "codex -p cloud", "codex -- cloud",
		"claude -p agents", "claude --model agents", "claude --add-dir docs agents", "claude --model=x hi agents",
	} {
		if _, err := (setup{command: command}).prepare(t); err != nil {
			t.Errorf("%s: %v", command, err)
		}
	}
}
