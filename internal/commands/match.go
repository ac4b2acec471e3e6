package commands

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/shell"
)

// A Match is how a command compares with a pattern.
type Match int

// The answers, from the weakest.
const (
	No    Match = iota
	Maybe       // it depends on a subcommand that the text does not spell out
	Yes
)

// Match compares for a rule that refuses, so any fair reading of the command counts.
// If there are operands, one after the subcommands must be among them.
func (p *Pattern) Match(v *Invocation, operands Words) Match {
	if (v.name != "" && !p.initials[v.name[0]]) || !p.programs.Match(v.name) {
		return No
	}
	match, rest := matchSubcommands(p.subcommands, v.operands)
	if match == No || !p.hasOperands(rest) || (len(operands) > 0 && !operands.among(rest)) {
		return No
	}
	for _, wanted := range p.flags {
		if !wanted.Given(v) {
			return No
		}
	}
	return match
}

func (p *Pattern) hasOperands(given []operand) bool {
	return !slices.ContainsFunc(p.operands, func(wanted Words) bool { return !wanted.among(given) })
}

// matchSubcommands steps over words that may be a flag's value, or more flags. It returns the operands that are left.
func matchSubcommands(wanted []Words, given []operand) (Match, []operand) {
	var afterUnknown []operand
	mayMatch := false
	for len(wanted) > 0 && len(given) > 0 {
		word := given[0]
		given = given[1:]
		switch {
		case wanted[0].matchInList(word.Text):
			wanted = wanted[1:]
		case word.after != "":
		case !word.Known() && len(given) > 0 && slices.Contains(usualSubcommands, given[0].Text):
		case !word.Known():
			standsForRest := len(wanted) == 1 || word.Splits || (len(given) > 0 && wanted[1].Match(given[0].Text))
			if !mayMatch && standsForRest && wanted[0].couldBe(word.Text) {
				mayMatch = true
				afterUnknown = given
			}
		default:
			given = nil
		}
	}
	switch {
	case len(wanted) == 0:
		return Yes, given
	case mayMatch:
		return Maybe, afterUnknown
	}
	return No, nil
}

// usualSubcommands show that an unknown word before them is flags, as in kubectl $options get pods.
var usualSubcommands = strings.Fields("get list ls describe status log logs diff show add commit fetch pull clone checkout " +
	"install ci run exec test build check init plan validate apply version")

// matchInList also looks between commas, as in kubectl delete pods,ns.
func (w Words) matchInList(text string) bool {
	return w.Match(text) || (strings.Contains(text, ",") && slices.ContainsFunc(strings.Split(text, ","), w.Match))
}

func (w Words) couldBe(text string) bool {
	return slices.ContainsFunc(w, glob.Pattern(strings.Split(text, shell.Unknown)).Overlaps)
}

func (w Words) among(operands []operand) bool {
	return slices.ContainsFunc(operands, func(o operand) bool { return w.Match(o.Text) || w.Match(o.String()) })
}

// Given reports whether the command has one of the flags, by any fair reading.
func (all Flags) Given(v *Invocation) bool {
	for _, wanted := range all {
		for i := range v.flags {
			f := &v.flags[i]
			if (wanted.names(f, v.program) || wanted.isAbbreviated(f, v.program)) && wanted.takes(f) {
				return true
			}
		}
		if wanted.isScattered(v) {
			return true
		}
	}
	return false
}

// names reports whether f is the flag. For a program that is not known to have clusters, -name may be one flag.
func (p flagPattern) names(f *flag, by *program) bool {
	if by.wholeWords {
		return p.name.Match(f.name) || p.name.Match("-"+f.name)
	}
	return p.name.Match(f.name) || (f.cluster != "" && p.name.IsExact() && p.name.Prefix() == f.cluster)
}

func (p flagPattern) isAbbreviated(f *flag, by *program) bool {
	mayBeShort := by.abbreviates && f.role == unlisted && len(f.name) > len("--") && f.cluster == ""
	return mayBeShort && strings.HasPrefix(p.name.Prefix(), f.name)
}

// takes reports whether f has the wanted value or, if any will do, is not switched off.
func (p flagPattern) takes(f *flag) bool {
	switch {
	case p.value == nil:
		return f.role.takesValue() || f.value.Text != "false"
	case f.hasValue:
		return p.value.Match(f.value.Text)
	}
	return f.role == unlisted && p.value.Match(f.next)
}

// isScattered reports whether the pattern is a cluster such as -rf, and all its letters are given.
func (p flagPattern) isScattered(v *Invocation) bool {
	name := p.name.Prefix()
	if !p.name.IsExact() || len(name) <= len("-r") || name[1] == '-' || p.value != nil {
		return false
	}
	for i := 1; i < len(name); i++ {
		if !v.has(shortName(name[i : i+1])) {
			return false
		}
	}
	return true
}

// offValues switch a flag off.
var offValues = []string{"false", "no", "none", "off", "0", "f", "null", ""}

// Excuse reports whether one of the flags is surely in force. The last mention of each counts.
func (all Flags) Excuse(v *Invocation) bool {
	isNegated := slices.ContainsFunc(v.flags, all.negatedBy)
	return !isNegated && slices.ContainsFunc(all, func(wanted flagPattern) bool { return wanted.isInForce(v) })
}

// negatedBy reports whether f is --no-NAME for one of the flags. That undoes its short form too.
func (all Flags) negatedBy(f flag) bool {
	name, isNegation := strings.CutPrefix(f.name, "--no-")
	return isNegation && slices.ContainsFunc(all, func(p flagPattern) bool { return p.name.Match("--" + name) })
}

func (p flagPattern) isInForce(v *Invocation) bool {
	for _, f := range slices.Backward(v.flags) {
		// In -ohello, the h may be part of a value.
		mayBeValue := !v.program.complete && len(f.cluster) > len("-h") && !p.name.Match(f.cluster)
		switch {
		case mayBeValue || f.isOptional || !p.names(&f, v.program):
		case p.value != nil:
			return p.takes(&f)
		case f.hasValue:
			return f.value.Known() && !slices.Contains(offValues, strings.ToLower(f.value.Text))
		default:
			return f.next != "false"
		}
	}
	return false
}
