package commands

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// A room is spare capacity for the lists of a line's commands, so that they
// share a few allocations. A list that outgrows it moves, as any slice does.
type room struct {
	flags    []flag
	operands []operand
	files    []File
}

// roomFor guesses the sizes from the look of the words.
func roomFor(commands []*shell.Command) room {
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
	return room{make([]flag, 0, flags), make([]operand, 0, operands), make([]File, 0, len(commands))}
}

// usualCluster is how many letters of a word such as -rf get room.
const usualCluster = 3

func (r *room) lend(v *Invocation) {
	v.flags = r.flags
	v.operands = r.operands
	v.Files = r.files
}

// takeBack keeps what v has left unused.
func (r *room) takeBack(v *Invocation) {
	r.flags = v.flags[len(v.flags):]
	r.operands = v.operands[len(v.operands):]
	r.files = v.Files[len(v.Files):]
	v.flags = slices.Clip(v.flags)
	v.operands = slices.Clip(v.operands)
	v.Files = slices.Clip(v.Files)
}
