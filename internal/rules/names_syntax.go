package rules

import (
	"fmt"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

var (
	punctuation        = regexp.MustCompile(`[[:punct:]]`)
	escapedPunctuation = regexp.MustCompile(`\\[[:punct:]]`)
)

// Literal returns the pattern that matches a name and nothing else.
func Literal(name string) string {
	plain := strings.ReplaceAll(name, "*", `\*`)
	if !strings.Contains(name, `\`) && checkSyntax(plain) == nil {
		return plain
	}
	return punctuation.ReplaceAllString(name, `\$0`)
}

// Unescape turns a pattern as a pack writes it into a glob. In a pack, a
// backslash makes any punctuation plain; a glob knows only `\*`.
func Unescape(written string) string {
	if !strings.Contains(written, `\`) {
		return written
	}
	return escapedPunctuation.ReplaceAllStringFunc(written, func(pair string) string {
		if pair == `\*` {
			return pair
		}
		return pair[1:]
	})
}

// A foreignSyntax is another product's way to name several tools, with its cure.
type foreignSyntax struct {
	// inName finds it in a tool's name, and inURL in a remote server's, where
	// more punctuation is ordinary. Either may be nil.
	inName, inURL *regexp.Regexp

	what    string
	rewrite func(written string) string
}

// foreignSyntaxes are tried in order. A dot before a star is not among them
// where it follows a word, because github.* is a fair glob for github.search.
// Nor is a dollar sign that starts a name, as in Moonshot's $web_search.
var foreignSyntaxes = []foreignSyntax{
	{
		inName:  regexp.MustCompile(`^[\w.:*-]*[A-Za-z\d*] ?\([^|]*\)$`),
		what:    "a permission rule with arguments; name the tool alone, and judge its arguments in tool-security",
		rewrite: beforeParenthesis,
	},
	{
		inName:  regexp.MustCompile(`[|,]|\{.*\}| - `),
		inURL:   regexp.MustCompile(`[|{}]|, | - |,$`),
		what:    "several names in one; give each its own entry in the list",
		rewrite: firstAlternative,
	},
	{
		inName:  regexp.MustCompile(`^[!~]`),
		what:    "a negation or an operator; list the tools to allow in declared_tools, and those to refuse in denied_tools",
		rewrite: asGlob,
	},
	{
		inName:  regexp.MustCompile(`[\\^()+]|.\$|^\$([^a-z]|$)|(^|[_:/*-])\.\*|\.\?|^/.+/[a-z]?$|^(?i:re|regexp?):`),
		inURL:   regexp.MustCompile(`[\\^]|\$$|[:/]\.[*+]|\.\+|\?://|\(\?|\][*+]|\)\?`),
		what:    "a regular expression",
		rewrite: asGlob,
	},
	{
		inName:  regexp.MustCompile(`[?\[\]{}%<>]|^glob:`),
		inURL:   regexp.MustCompile(`[<>]|[^/@]\[|/[^/@]+/\[`),
		what:    "a wildcard of another kind",
		rewrite: asGlob,
	},
	{
		inName:  regexp.MustCompile(`^mcp__[^_*]+(_[^_*]+)*(__|:\*|/\*)?$`),
		what:    "an MCP server, and not its tools",
		rewrite: toolsOfServer,
	},
	{
		inName:  regexp.MustCompile(`^https?://|^mcp:[\w-]+(\.[\w-]+)+(:\d+)?/`),
		what:    "a remote server's address that lacks mcp: or its scheme",
		rewrite: asServer,
	},
	{
		inName:  regexp.MustCompile(`^(builtin|mcp|stored): |^(Builtin|BUILTIN|built[-_]in|MCP|Stored):`),
		inURL:   regexp.MustCompile(`^mcp: `),
		what:    "a prefix that is misspelt",
		rewrite: withPlainPrefix,
	},
}

// checkSyntax refuses a pattern that is written for another product, and so would match no tool.
func checkSyntax(written string) error {
	unescaped := escapedPunctuation.ReplaceAllLiteralString(written, "x")
	for _, syntax := range foreignSyntaxes {
		mark := syntax.inName
		if strings.HasPrefix(written, tool.MCPPrefix) && strings.Contains(written, "://") {
			mark = syntax.inURL
		}
		if mark != nil && mark.MatchString(unescaped) {
			return fmt.Errorf(`%q would match no tool: it reads as %s. In a name, only * is special, and stands for any run of characters, `+
				`as in %q. If a tool really has this name, put \ before its punctuation`, written, syntax.what, syntax.rewrite(written))
		}
	}
	return nil
}

var (
	regexpFrame  = regexp.MustCompile(`^([!~]+\s*|(?i:re|regexp?|glob):|/|\(\?i\)|\^)+|(\$|/[a-z]?)+$`)
	wildcardRun  = regexp.MustCompile(`((\.|\\[wdS]|\[[^\]]*\])[*+?]|\\[wdS]|\[[^\]]*\]|<[^>]*>|[?%*+])+`)
	otherMarks   = regexp.MustCompile(`\\b|[\\^$(){}\[\]<>]`)
	choiceGroup  = regexp.MustCompile(`[({](?:\?:)?([^(){}|,]*)[|,][^(){}]*[)}]`)
	laterChoices = regexp.MustCompile(`\s*([|,]| - ).*`)
)

// asGlob is the nearest pattern in a pack's syntax, to show in an error.
func asGlob(written string) string {
	pattern := regexpFrame.ReplaceAllLiteralString(written, "")
	pattern = wildcardRun.ReplaceAllLiteralString(pattern, "*")
	return otherMarks.ReplaceAllLiteralString(pattern, "")
}

func firstAlternative(written string) string {
	chosen := choiceGroup.ReplaceAllString(written, "$1")
	return asGlob(laterChoices.ReplaceAllLiteralString(chosen, ""))
}

func beforeParenthesis(written string) string {
	name, _, _ := strings.Cut(written, "(")
	return strings.TrimSpace(name)
}

func toolsOfServer(written string) string { return strings.TrimRight(written, "_:/*") + "__*" }

func asServer(written string) string {
	if address, hasPrefix := strings.CutPrefix(written, tool.MCPPrefix); hasPrefix {
		return tool.MCPPrefix + "https://" + address
	}
	return tool.MCPPrefix + written
}

func withPlainPrefix(written string) string {
	prefix, rest, _ := strings.Cut(written, ":")
	return strings.ToLower(punctuation.ReplaceAllLiteralString(prefix, "")) + ":" + strings.TrimSpace(rest)
}
