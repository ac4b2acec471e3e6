package admin

import (
	"slices"

	"toolgate.example/toolgate/policy/decision"
)

// steps show how far a call got.
type steps struct{ Schema, Policy, Handler, Result step }

// A step is what happened at one point. Its Tone is a class in the stylesheet.
type step struct{ Tone, Text string }

var (
	passed     = step{"good", "passed"}
	refused    = step{"bad", "refused"}
	shadowed   = step{"warn", "would refuse"}
	notReached = step{"idle", "not reached"}
)

// schemaCodes say that a call has the wrong form.
var schemaCodes = []decision.Code{
	decision.MalformedBody, decision.AmbiguousBody, decision.TooLarge, decision.UnsupportedBody,
	decision.BodyUnavailable, decision.InvalidArguments, decision.MissingSchema,
}

// isOutcome tells a judged result from a report that was itself turned away.
func (e *entry) isOutcome() bool { return e.Stage == decision.StageResult && e.Effect != "" }

func callSteps(e *entry) *steps {
	s := &steps{Schema: passed, Policy: passed, Handler: notReached, Result: notReached}
	wrongForm := slices.Contains(schemaCodes, e.Code)
	switch {
	case e.Verdict == decision.Allow:
		s.Handler = step{"good", "let through"}
		s.Result = step{"idle", "not shown"}
		if e.ShadowVerdict != "" && wrongForm {
			s.Schema = shadowed
		} else if e.ShadowVerdict != "" {
			s.Policy = shadowed
		}
	case e.Verdict == decision.Replay:
		s.Handler = step{"idle", "not run again"}
		s.Result = step{"good", "replayed"}
	case e.Verdict == decision.Pending:
		s.Policy = step{"warn", "held"}
	case e.Code == decision.InvalidResult:
		s.Handler = step{"idle", "not run again"}
		s.Result = step{"bad", "withheld"}
	case wrongForm:
		s.Schema = refused
		s.Policy = notReached
	case e.Policy == "" || e.Policy == "tool-validation": // these come before the schema
		s.Schema = notReached
		s.Policy = refused
	default:
		s.Policy = refused
	}
	return s
}

// addOutcome completes a call's steps from the decision on its result.
func (s *steps) addOutcome(e *entry) {
	switch e.Effect {
	case decision.Committed:
		s.Handler = step{"good", "ran"}
		s.Result = passed
	case decision.Impossible:
		s.Handler = step{"bad", "did not run"}
		s.Result = notReached
	default:
		s.Handler = step{"warn", "unknown"}
		s.Result = step{"idle", "none"}
	}
	if e.Code == "" {
		return
	}
	s.Result = shadowed
	if e.Verdict != decision.Allow {
		s.Result = step{"bad", "withheld"}
	}
}
