package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Read lists the simple commands that Bash could run for text. Its error is an *Error.
func Read(text string) ([]*Command, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || strings.ContainsAny(text, marks) {
		return nil, &Error{"the command does not parse", "check its quotes and brackets"}
	}
	var commands []*Command
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var words []Word
			for _, arg := range call.Args {
				words = append(words, Word{Text: plain(arg.Parts)})
			}
			commands = append(commands, &Command{Program: path.Base(words[0].Text), Path: words[0], Args: words[1:], Dir: Start})
		}
		return true
	})
	return commands, nil
}

// ReadArgs is Read for a program and its arguments, which no shell expands.
func ReadArgs(args []string) ([]*Command, error) {
	var words []string
	for _, arg := range args {
		words = append(words, "'"+strings.ReplaceAll(arg, "'", `'"'"'`)+"'")
	}
	return Read(strings.Join(words, " "))
}

func plain(parts []syntax.WordPart) string {
	var text string
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += plain(part.Parts)
		default:
			text += Unknown
		}
	}
	return text
}
