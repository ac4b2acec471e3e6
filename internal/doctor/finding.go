package doctor

import (
	"fmt"
	"slices"
	"strings"
)

// A Finding is the outcome of one examination.
type Finding struct {
	Fault bool
	text  string
	cures []cure
}

// A cure is what to change, and where.
type cure struct{ where, change string }

func healthy(format string, args ...any) Finding {
	return Finding{text: fmt.Sprintf(format, args...)}
}

func fault(text string, cures ...[]cure) Finding {
	return Finding{Fault: true, text: text, cures: slices.Concat(cures...)}
}

// String is one line, and one more for each cure.
func (f Finding) String() string {
	if !f.Fault {
		return "ok     " + f.text
	}
	lines := []string{"FAULT  " + f.text}
	for _, c := range f.cures {
		lines = append(lines, fmt.Sprintf("         %-14s %s", c.where+":", c.change))
	}
	return strings.Join(lines, "\n")
}
