package commands

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// An arena is spare capacity for the lists of a line's commands, so that they
// share a few allocations. A list that outgrows it moves, as any slice does.
type arena struct {
	flags    []flag
	operands []operand
	files    []File
}

// newArena guesses the sizes from the look of the words.
func newArena(commands []*shell.Command) arena {
	var flags, operands int
	for _, command := range commands {
		for i := range command.Args {
			text := command.Args[i].Text
			switch {
			case strings.HasPrefix(text, "--"):
				flags++
			case strings.HasPrefix(text, "-"):
				flags += min(len(text)-1, usualCluster)
			default:
				operands++
			}
		}
	}
	return arena{make([]flag, 0, flags), make([]operand, 0, operands), make([]File, 0, len(commands))}
}

// usualCluster is how many letters of a word such as -rf get capacity.
const usualCluster = 3

func (a *arena) lend(v *Invocation) {
	v.flags = a.flags
	v.operands = a.operands
	v.Files = a.files
}

// takeBack keeps what v has left unused.
func (a *arena) takeBack(v *Invocation) {
	a.flags = v.flags[len(v.flags):]
	a.operands = v.operands[len(v.operands):]
	a.files = v.Files[len(v.Files):]
	v.flags = slices.Clip(v.flags)
	v.operands = slices.Clip(v.operands)
	v.Files = slices.Clip(v.Files)
}
