package agents

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	shellScript     = regexp.MustCompile(`^#!.*sh\b`)
	routeAssignment = regexp.MustCompile(`(?m)^[^#\n]*\b((?:ANTHROPIC|OPENAI|GOOGLE_GEMINI|GOOGLE_VERTEX)_BASE_URL|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY)|OPENCODE_CONFIG_CONTENT)=`)
)

// checkWrappers refuses the words before an agent that would undo what run sets.
func (l *Launch) checkWrappers(words []string) error {
	for _, word := range words {
		if slices.Contains(isolators, word) {
			return setting{name: word + ", which gives the agent another environment,"}.unguarded("put it before toolgate run")
		}
		text := scriptText(cmp.Or(l.lookPath(word), l.absolute(word)))
		if !shellScript.MatchString(text) {
			text = word
		}
		if match := routeAssignment.FindStringSubmatch(text); match != nil {
			return setting{name: match[1] + ", as the agent's wrapper sets it,"}.unguarded("set it before toolgate run")
		}
	}
	return nil
}

// findInScripts finds the agents that are started by path or by package in an
// argument, such as that of sh -c, or in a script that the command line names.
func (l *Launch) findInScripts() (starts []start) {
	for i, arg := range l.Args {
		path := l.absolute(arg)
		if i == 0 {
			path = l.lookPath(arg)
		}
		starts = l.findInText(starts, arg, filepath.Base(l.Args[0]))
		starts = l.findInText(starts, scriptText(path), arg)
	}
	return starts
}

func (l *Launch) findInText(starts []start, text, script string) []start {
	isSeparator := func(c rune) bool { return strings.ContainsRune(" \t\r\n\"'`;&|()=,[]", c) }
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, isSeparator) {
			word = os.Expand(word, func(name string) string { return l.earlier[name] })
			if rest, isInHome := strings.CutPrefix(word, "~/"); isInHome {
				word = filepath.Join(l.home(), rest)
			}
			found := l.agentNamed(word, false)
			if found == nil || slices.ContainsFunc(starts, func(s start) bool { return s.agent == found }) {
				continue
			}
			program := []string{word}
			if l.lookPath(word) == "" {
				program = []string{"npx", "--yes", word}
			}
			starts = append(starts, start{agent: found, program: program, script: script})
		}
	}
	return starts
}

// scriptText returns the start of a script, and "" for any other file.
func scriptText(path string) string {
	const limit = 256 << 10
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, limit))
	if !bytes.HasPrefix(text, []byte("#!")) && filepath.Ext(path) != ".sh" {
		return ""
	}
	return string(text)
}
