package learn

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"toolgate.example/toolgate/internal/tool"
)

// literal is the pattern that matches a name and nothing else.
func literal(name string) string { return strings.ReplaceAll(name, "*", `\*`) }

// undeclarable says why a name cannot go into a pack, if it cannot.
func undeclarable(name string) string {
	switch {
	case name == "":
		return "a tool with no name that can be read is left out: no pack allows one"
	case strings.HasPrefix(name, tool.MCPPrefix) && (strings.ContainsAny(name, "?#…") || tool.WithoutSecrets(name) != name || withoutTokens(name) != name):
		// A * in the secret's place would let in every account on that server.
		return fmt.Sprintf("%s is left out: its URL may hold a secret. Move that to a header, or declare the URL yourself", quoted(name))
	case tool.LooksMistyped(name):
		return fmt.Sprintf("%s is left out: a pack takes no name with curly quotes, outer spaces or an invisible character. Rename the tool", quoted(name))
	}
	return ""
}

var longWord = regexp.MustCompile(`[\w=%+-]{20,}`)

// withoutTokens hides the parts of a remote server's path that look like keys.
func withoutTokens(name string) string {
	scheme, rest, _ := strings.Cut(name, "://")
	host, path, hasPath := strings.Cut(rest, "/")
	if !hasPath || !strings.HasPrefix(name, tool.MCPPrefix) {
		return name
	}
	return scheme + "://" + host + "/" + longWord.ReplaceAllStringFunc(path, func(word string) string {
		if strings.ContainsAny(word, "0123456789") {
			return "…"
		}
		return word
	})
}

// quoted makes a name fit for a warning or a comment.
func quoted(name string) string { return tool.Quoted(withoutTokens(name)) }

// oneLine keeps others' text from ending a comment, or steering a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) }), " ")
}

const maxSummary = 72

// summary is the start of a description.
func summary(description string) string {
	letters := []rune(oneLine(description))
	if len(letters) > maxSummary {
		return string(letters[:maxSummary]) + "…"
	}
	return string(letters)
}
