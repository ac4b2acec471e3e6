package codingagent_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// A respeller writes a command in other ways that Bash runs alike.
type respeller struct{ *rand.Rand }

var (
	// plainWord means the same in any quotes.
	plainWord = regexp.MustCompile(`^[\w./:+@-]{2,}$`)
	// builtins cannot stand behind a wrapper, and neither can the samples' functions.
	builtins = strings.Fields("cd pushd exec history eval source . set trap read command export push nvm")

	wrappers = []string{
		"sudo ", "sudo -E -u dev ", "env ", "env -u A B=1 ", "/usr/bin/env ", "command ", "timeout 30 ", "timeout -s KILL 1m ",
		"nice -n 5 ", "nohup ", "stdbuf -oL ", "CI=1 ", `A="b c" D=e `,
	}
	nestings = []string{
		"%s", "(\n%s\n)", "{\n%s\n}", "true && {\n%s\n}", "echo start; %s", "# a note\n%s", "if true; then\n%s\nfi",
		"for round in 1 2; do\n%s\ndone", "step() {\n%s\n}\nstep", "case a in a)\n%s\n;; esac", "set -euo pipefail\n%s",
	}
	runners = []string{"bash -c ", "sh -ec ", "/bin/bash -lc ", "eval ", "sudo bash -c ", "bash <<< "}
)

func (r respeller) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r respeller) respell(t *testing.T, command string) string {
	t.Helper()
	command = r.respellWords(t, command)
	for range r.IntN(3) {
		command = fmt.Sprintf(r.pick(nestings...), command)
		if r.IntN(2) == 0 {
			command = r.pick(runners...) + "'" + strings.ReplaceAll(command, "'", `'\''`) + "'"
		}
	}
	return command
}

// An edit replaces a span of a command.
type edit struct {
	start, end uint
	text       string
}

// respellWords quotes words, moves them to variables or to the next line, and puts wrappers before programs.
func (r respeller) respellWords(t *testing.T, command string) string {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		t.Fatalf("%q: %v", command, err)
	}
	var edits []edit
	var assignments string
	syntax.Walk(file, func(node syntax.Node) bool {
		simple, isSimple := node.(*syntax.CallExpr)
		if !isSimple {
			return true
		}
		for i, word := range simple.Args {
			text := word.Lit()
			if !plainWord.MatchString(text) {
				continue
			}
			spelt := r.quote(text)
			if r.IntN(6) == 0 {
				name := fmt.Sprint("word", len(edits))
				assignments += name + "=" + spelt + r.pick("; ", "\n")
				spelt = r.pick("$"+name, `"${`+name+`}"`)
			}
			switch {
			case i > 0:
				spelt = r.pick("", "", " ", "\t", "\\\n  ") + spelt
			case r.IntN(2) == 0 && !slices.Contains(builtins, text):
				spelt = r.pick(wrappers...) + spelt
			}
			edits = append(edits, edit{word.Pos().Offset(), word.End().Offset(), spelt})
		}
		return true
	})
	slices.SortFunc(edits, func(a, b edit) int { return int(b.start) - int(a.start) })
	for _, e := range edits {
		command = command[:e.start] + e.text + command[e.end:]
	}
	return assignments + command
}

func (r respeller) quote(word string) string {
	cut := r.IntN(len(word))
	start := word[:cut]
	end := word[cut:]
	return r.pick(word, word, word, "'"+word+"'", `"`+word+`"`, start+`""`+end, start+"'"+end+"'", start+`\`+end,
		fmt.Sprintf(`$'%s\x%02x%s'`, start, end[0], end[1:]))
}
