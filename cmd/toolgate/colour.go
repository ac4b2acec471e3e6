package main

import (
	"os"
	"sync"

	"golang.org/x/term"

	"toolgate.example/toolgate/policy/decision"
)

// A colour is an ANSI code.
type colour string

const (
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	dim    colour = "2"
)

var inColour = sync.OnceValue(func() bool {
	switch {
	case os.Getenv("NO_COLOR") != "":
		return false
	case os.Getenv("FORCE_COLOR") != "":
		return true
	default:
		return os.Getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdout.Fd()))
	}
})

// paint colours text, if standard output takes colours.
func (c colour) paint(text string) string {
	if !inColour() {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func colourOf(d *decision.Decision) colour {
	switch {
	case d.Verdict == decision.Block:
		return red
	case d.Allowed() && d.ShadowVerdict == "":
		return green
	}
	return yellow
}
