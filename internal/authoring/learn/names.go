package learn

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
)

// hiddenPath is what a recording has in place of a remote server's path.
const hiddenPath = "…"

// hasHiddenPath reports whether name is a remote server whose path, and nothing else, was kept out of a recording.
func hasHiddenPath(name string) bool {
	server, isCut := strings.CutSuffix(name, "/"+hiddenPath)
	return isCut && strings.HasPrefix(server, tool.MCPPrefix) && undeclarable(server) == ""
}

// declaration is the pattern that declares a name. Where the path is unknown, it takes any.
func declaration(name string) string {
	if hasHiddenPath(name) {
		return rules.Literal(strings.TrimSuffix(name, hiddenPath)) + "*"
	}
	return rules.Literal(name)
}

// undeclarable says why a name cannot go into a pack, if it cannot.
func undeclarable(name string) string {
	switch {
	case name == "":
		return "a tool with no name that can be read is left out: no pack allows one"
	case !strings.HasPrefix(name, tool.MCPPrefix) && holdsSecret(name):
		return "a tool whose name holds a secret is left out"
	case mayHoldSecret(name):
		// A * in the secret's place would let in every account on that server.
		return fmt.Sprintf("%s is left out: its URL may hold a secret. Move that to a header, or declare the URL yourself", quoted(name))
	case tool.LooksMistyped(name):
		return fmt.Sprintf("%s is left out: a pack takes no name with curly quotes, outer spaces or an invisible character. Rename the tool", quoted(name))
	}
	return ""
}

func mayHoldSecret(name string) bool {
	if !strings.HasPrefix(name, tool.MCPPrefix) {
		return false
	}
	hasQueryOrGap := strings.ContainsAny(name, "?#…")
	return hasQueryOrGap || tool.WithoutSecrets(name) != name || withoutTokens(name) != name
}

var (
	longWord  = regexp.MustCompile(`[\w=%+-]{20,}`)
	shortWord = regexp.MustCompile(`[[:alnum:]]{10,}`)
	// scatteredDigits tells a random word from a name with a number, such as reports2024.
	scatteredDigits = regexp.MustCompile(`\d[[:alpha:]]+\d+[[:alpha:]]`)
	usualPath       = regexp.MustCompile(`^((api|mcp|sse|v\d{1,2})?(/|$))*$`)
)

// hasOwnPath reports whether name is a remote server with more in its path than
// the usual words. Any other word may be a key, whatever it looks like.
func hasOwnPath(name string) bool {
	_, address, _ := strings.Cut(name, "://")
	_, path, _ := strings.Cut(address, "/")
	return strings.HasPrefix(name, tool.MCPPrefix) && !usualPath.MatchString(path)
}

// withoutTokens hides the parts of a remote server's path that look like keys.
func withoutTokens(name string) string {
	scheme, rest, _ := strings.Cut(name, "://")
	host, path, hasPath := strings.Cut(rest, "/")
	if !hasPath || !strings.HasPrefix(name, tool.MCPPrefix) {
		return name
	}
	path = longWord.ReplaceAllStringFunc(path, func(word string) string {
		if strings.ContainsAny(word, "0123456789") {
			return "…"
		}
		return word
	})
	path = shortWord.ReplaceAllStringFunc(path, func(word string) string {
		if scatteredDigits.MatchString(word) {
			return "…"
		}
		return word
	})
	return scheme + "://" + host + "/" + path
}

// quoted makes a name fit for a warning or a comment.
func quoted(name string) string { return tool.Quoted(withoutTokens(name)) }

// oneLine keeps others' text from ending a comment, or steering a terminal.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) })
	return strings.Join(words, " ")
}

const maxSummary = 72

// summary is the start of a description.
func summary(description string) string {
	letters := []rune(oneLine(withoutSecrets(description)))
	if len(letters) > maxSummary {
		return string(letters[:maxSummary]) + "…"
	}
	return string(letters)
}
