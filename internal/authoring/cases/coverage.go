package cases

import (
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/policy/decision"
)

// reach notes the rules that had a say in a decision.
func (s *Suite) reach(d *decision.Decision) {
	s.unreached = slices.DeleteFunc(s.unreached, func(rule rules.Listed) bool { return rule.ReachedBy(d) })
}

// Unreached describes the rules that had a say in no case, unless only some cases ran.
func (s *Suite) Unreached() []string {
	if s.Partial {
		return nil
	}
	var lines []string
	for _, rule := range s.unreached {
		lines = append(lines, s.locate(rule.Place)+": "+rule.Policy+": "+rule.About)
	}
	return lines
}

// RequireAllRules adds a result, which is a failure if any rule is unreached.
func (s *Suite) RequireAllRules() {
	result := Result{Name: "every rule is reached", Place: s.Path + ":1"}
	if unreached := s.Unreached(); len(unreached) > 0 {
		result.Failure = &Failure{Place: result.Place, Problem: "no case reaches these rules", Findings: unreached}
	}
	s.Results = append(s.Results, result)
}

// excuse sets aside the rules that a test file says no request can reach.
func (s *Suite) excuse(file *packfile.File, unreachable []text) {
	var known []string
	for _, rule := range s.pack.Rules() {
		known = append(known, rule.About)
	}
	for _, about := range unreachable {
		first := slices.Index(known, about.Value)
		switch {
		case first < 0:
			file.Unknown(about, "rule", known)
		case slices.Contains(known[first+1:], about.Value):
			file.Errorf(about.Position, "the pack has several rules called %q, so this cannot say which", about.Value)
		default:
			s.unreached = slices.DeleteFunc(s.unreached, func(rule rules.Listed) bool { return rule.About == about.Value })
		}
	}
}
