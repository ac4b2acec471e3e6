package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

var (
	shellBlock = regexp.MustCompile("(?s)```(?:sh|console)\n(.*?)```")
	// toolgateLine has toolgate as its command, after any prompt, pipe or variables.
	toolgateLine = regexp.MustCompile(`(?m)(?:^|\| )(?:\$ )?(?:\w+=\S+ )*(?:\./)?toolgate (.*)`)
	shellWord    = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
)

// shownArguments splits a line into words, up to a redirection, an operator or a comment.
func shownArguments(line string) []string {
	var arguments []string
	for _, word := range shellWord.FindAllString(line, -1) {
		if strings.ContainsAny(word[:1], "<>|&;#") {
			break
		}
		arguments = append(arguments, strings.Trim(word, `'"`))
	}
	return arguments
}

func TestEveryCommandInTheManualParses(t *testing.T) {
	count := 0
	for path, text := range project(t, ".md") {
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			script := strings.ReplaceAll(block[1], "\\\n", " ")
			for _, line := range toolgateLine.FindAllStringSubmatch(script, -1) {
				count++
				_, err := kong.Must(&commands{}).Parse(shownArguments(line[1]))
				if err != nil {
					t.Errorf("%s: toolgate %s: %v", path, line[1], err)
				}
			}
		}
	}
	if count == 0 {
		t.Fatal("the manual shows no command")
	}
}
