package rules

import (
	"cmp"
	"fmt"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/policy/decision"
)

// Entry is what every block, and every entry in one, may say.
type Entry struct {
	Position packfile.Position
	Mode     packfile.At[string] `key:"mode" enum:"enforce,shadow" about:"shadow reports what would be refused, and refuses nothing."`
	Message  string              `key:"message" about:"Added to findings, for the caller to read."`
}

func (e Entry) common() Entry { return e }

// A rule is the source of findings.
type rule struct {
	policy  string
	place   string // file:line
	column  int
	message string
	shadow  bool
}

// rule compiles an entry of the current block, whose message and mode it inherits.
func (l *Loader) rule(entry Entry) rule {
	if l.block.shadow && entry.Mode.Value == "enforce" {
		l.File.Warnf(entry.Mode.Position, "this has no effect inside a pack or block that is in shadow mode")
	}
	return l.block.within(entry)
}

func (r rule) within(entry Entry) rule {
	r.message = cmp.Or(entry.Message, r.message)
	r.shadow = r.shadow || entry.Mode.Value == "shadow"
	return r.at(entry.Position)
}

// at is the rule under the line of one of its keys, if that is written.
func (r rule) at(position packfile.Position) rule {
	if position.Line > 0 {
		r.place = position.Rule()
		r.column = position.Column
	}
	return r
}

func (r *rule) finding(code decision.Code, toolName, path, format string, args ...any) decision.Finding {
	message := fmt.Sprintf(format, args...)
	if r.message != "" {
		message += ". " + r.message
	}
	return decision.Finding{
		Policy: r.policy, Code: code, Tool: toolName, Path: path, Rule: r.place, Column: r.column, Message: message, Shadow: r.shadow,
	}
}
