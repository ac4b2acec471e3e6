package rules

import (
	"cmp"
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// toolPlaceholder stands for the tool's name in an entry's message.
const toolPlaceholder = "{tool}"

// Entry is what every block, and every entry in one, may say.
type Entry struct {
	Position packfile.Position
	Mode     packfile.At[string] `key:"mode" enum:"enforce,shadow" about:"shadow reports what would be refused, and refuses nothing."`
	Message  string              `key:"message" about:"Added to findings, for the caller to read."`

	action string // of an [Askable]
}

func (e Entry) entry() Entry { return e }

// A source is the place in a pack that a finding comes from, with its mode and message.
type source struct {
	pack    string // empty unless it is a baseline
	policy  string
	place   string // file:line
	column  int
	message string
	shadow  bool
	asks    bool // a person is asked where it would block
}

// source compiles an entry of the current block, whose message, mode and action it inherits.
func (l *Loader) source(entry Entry) source {
	if l.block.shadow && entry.Mode.Value == "enforce" {
		l.File.Warnf(entry.Mode.Position, "this has no effect inside a pack or block that is in shadow mode")
	}
	return l.block.child(entry)
}

// child is the source of an entry that is written inside s.
func (s source) child(entry Entry) source {
	s.message = cmp.Or(entry.Message, s.message)
	s.shadow = s.shadow || entry.Mode.Value == "shadow"
	return s.withAction(entry.action).at(entry.Position)
}

// at is s under the line of one of its keys, if that key is written.
func (s source) at(position packfile.Position) source {
	if position.Line > 0 {
		s.place = position.Rule()
		s.column = position.Column
	}
	return s
}

func (s *source) mode() StageMode {
	if s.shadow {
		return Watches
	}
	return Enforces
}

// finding words an objection. path is a JSON pointer; it and toolName may be empty.
func (s *source) finding(code decision.Code, toolName, path, format string, args ...any) decision.Finding {
	message := fmt.Sprintf(format, args...)
	if s.message != "" {
		message += ". " + strings.ReplaceAll(s.message, toolPlaceholder, tool.Quoted(toolName))
	}
	return decision.Finding{
		Pack:    s.pack,
		Policy:  s.policy,
		Code:    code,
		Tool:    toolName,
		Path:    path,
		Rule:    s.place,
		Column:  s.column,
		Message: message,
		Shadow:  s.shadow,
		Asks:    s.asks,
	}
}

// made reports whether a finding is one of s's.
func (s *source) made(f *decision.Finding) bool {
	isOtherPack := s.pack != "" && s.pack != f.Pack
	return !isOtherPack && f.Policy == s.policy && f.Rule == s.place && f.Column == s.column
}
