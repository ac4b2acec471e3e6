package commands

import (
	"context"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// Typed lists the commands in keystrokes, in case a shell gets them. They may
// as well be meant for another program, so what does not read is left out.
func Typed(ctx context.Context, keystrokes string) []*shell.Command {
	return readPieces(ctx, edited(keystrokes), []string{"\n", ";&|"})
}

// readPieces reads text whole or else in ever smaller pieces, cut at each set of separators in turn.
func readPieces(ctx context.Context, text string, separators []string) []*shell.Command {
	if ctx.Err() != nil {
		return nil
	}
	read, err := shell.Read(text)
	if err == nil || len(separators) == 0 {
		return read
	}
	var all []*shell.Command
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(separators[0], c) }) {
		all = append(all, readPieces(ctx, piece, separators[1:])...)
	}
	return all
}

// pasteMarks surround text that a terminal pastes.
var pasteMarks = strings.NewReplacer("\x1b[200~", "", "\x1b[201~", "")

// edited applies backspaces, and takes every other control key for the end of a line.
func edited(keystrokes string) string {
	var typed []rune
	for _, key := range pasteMarks.Replace(keystrokes) {
		switch {
		case key == '\b' || key == '\x7f':
			typed = typed[:max(0, len(typed)-1)]
		case key < ' ' && key != '\t':
			typed = append(typed, '\n')
		default:
			typed = append(typed, key)
		}
	}
	return string(typed)
}
