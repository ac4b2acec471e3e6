package rules

import (
	"context"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/shell"
	"toolgate.example/toolgate/internal/tool"
)

// findPlaceholder returns the pointer to an argument that would write a
// placeholder. One that a script joins is found in the script's own calls.
func (r *redaction) findPlaceholder(ctx context.Context, call *tool.Call) (pointer string, found bool) {
	walk := textWalk{visit: func(at *textWalk, _, text string) bool {
		if sensitive.SpellsPlaceholder(text, r.calls.kinds) {
			pointer = at.pointer()
			found = true
		}
		return !found && ctx.Err() == nil
	}}
	walk.value("", call.Arguments)
	if found {
		return pointer, true
	}
	for t := range r.calls.shell.tools.forCall(call) {
		commands, _ := fieldValues(t.command, call.Arguments) // shell-commands objects to what cannot be read
		for _, command := range commands {
			if r.expandsToPlaceholder(command.value) {
				return command.pointer, true
			}
		}
	}
	return "", false
}

// expandsToPlaceholder reports whether a shell would join one from variables or braces.
func (r *redaction) expandsToPlaceholder(command tree) bool {
	list, isList := command.([]tree)
	if !isList {
		list = []tree{command}
	}
	words := make([]string, len(list))
	for i, entry := range list {
		words[i], _ = scalarText(entry)
	}
	mayExpand := func(word string) bool { return strings.ContainsAny(word, "${`") }
	if !slices.ContainsFunc(words, mayExpand) {
		return false
	}
	read, _ := readWords(words)
	return slices.ContainsFunc(read, r.commandSpellsPlaceholder)
}

func (r *redaction) commandSpellsPlaceholder(command *shell.Command) bool {
	inWord := func(word shell.Word) bool { return sensitive.SpellsPlaceholder(word.Text, r.calls.kinds) }
	inVariable := func(variable shell.Assignment) bool { return inWord(variable.Value) }
	return slices.ContainsFunc(command.Args, inWord) || slices.ContainsFunc(command.Env, inVariable) ||
		sensitive.SpellsPlaceholder(command.Stdin, r.calls.kinds)
}
