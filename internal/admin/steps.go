package admin

import (
	"slices"

	"toolgate.example/toolgate/policy/decision"
)

// A row is a decision in the console. Only a call has steps.
type row struct {
	entry
	Steps *steps
}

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
func (e entry) isOutcome() bool { return e.Stage == decision.StageResult && e.Effect != "" }

func newRow(e entry) row {
	r := row{entry: e}
	if e.Stage == decision.StageCall {
		r.Steps = callSteps(e)
	} else if e.isOutcome() { // another replica let the call through, or it has left the ring
		r.Steps = &steps{Schema: passed, Policy: passed}
		r.addOutcome(e)
	}
	return r
}

func callSteps(e entry) *steps {
	s := &steps{Schema: passed, Policy: passed, Handler: notReached, Result: notReached}
	wrongForm := slices.Contains(schemaCodes, e.Code)
	switch {
	case e.Verdict == decision.Allow:
		s.Handler = step{"good", "let through"}
		s.Result = step{"idle", "not seen"}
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

// addOutcome completes a call's row from the decision on its result.
func (r *row) addOutcome(e entry) {
	s := r.Steps
	r.Effect = e.Effect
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
	r.Verdict = e.Verdict
	r.ShadowVerdict = e.ShadowVerdict
	r.Code = e.Code
	r.Policy = e.Policy
	r.Rule = e.Rule
	s.Result = shadowed
	if e.Verdict != decision.Allow {
		s.Result = step{"bad", "withheld"}
	}
}
