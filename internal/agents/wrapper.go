package agents

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

var (
	shellScript     = regexp.MustCompile(`^#!.*sh\b`)
	routeAssignment = regexp.MustCompile(`(?m)^[^#\n]*\b((?:ANTHROPIC|OPENAI|GOOGLE_GEMINI|GOOGLE_VERTEX)_BASE_URL|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY)|OPENCODE_CONFIG_CONTENT)=`)
)

// checkWrappers refuses the words before an agent that would undo what run sets.
func (l *Launch) checkWrappers(words []string) error {
	for _, word := range words {
		if slices.Contains(isolators, programName(word)) {
			return isolated(programName(word))
		}
		text := scriptText(cmp.Or(l.lookPath(word), l.absolute(word)))
		if !shellScript.MatchString(text) {
			text = word
		}
		if match := routeAssignment.FindStringSubmatch(text); match != nil {
			return reassigned(match[1])
		}
	}
	return nil
}

func isolated(isolator string) error {
	return setting{name: isolator + ", which gives the agent another environment,"}.unguarded("put it before toolgate run")
}

func reassigned(variable string) error {
	return setting{name: variable + ", as the agent's wrapper sets it,"}.unguarded("set it before toolgate run")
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
