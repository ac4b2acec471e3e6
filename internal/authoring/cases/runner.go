package cases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/standin"
	"toolgate.example/toolgate/policy/decision"
)

// A runner runs one case, and holds what its steps share.
type runner struct {
	suite  *Suite
	engine *engine.Engine
	now    atomic.Pointer[time.Time] // atomic, since the store reads it in the background

	sent        *sentRequest // the last request, for repeat
	around      settings     // those of the steps around sent
	allowed     *exchange    // the last request that was allowed, for answers
	approval    string       // the id of the last one that was asked for
	hasCompared bool         // some step had a decision to hold to its expectation
}

func (c *runner) setClock(to text) {
	if now, err := parseTime(to.Value); err == nil { // it was checked at load, and may be unset
		c.now.Store(&now)
	}
}

// run runs a step as often as it says, and returns the first failure, or nil.
func (c *runner) run(ctx context.Context, s *step, outer settings, round int) *Failure {
	c.setClock(s.Now)
	for i := range s.Times.Or(1) {
		if s.Times.IsSet() {
			round = i + 1
		}
		if failure := c.runOnce(ctx, s, outer, round); failure != nil {
			if s.Times.IsSet() && failure.Round == 0 {
				failure.Round = round
			}
			return failure
		}
	}
	return nil
}

func (c *runner) runOnce(ctx context.Context, s *step, outer settings, round int) *Failure {
	for i := range s.Steps.Value {
		if failure := c.run(ctx, &s.Steps.Value[i], s.within(outer), round); failure != nil {
			return failure
		}
	}
	decided, err := c.act(ctx, s, outer, round)
	if err != nil {
		return &Failure{Place: placeOf(s.Position), Problem: err.Error()}
	}
	if decided == nil {
		return nil
	}
	c.hasCompared = true
	c.suite.reach(decided)
	expected, actual, met := s.Expect.compare(decided)
	switch {
	case expected == "":
		return &Failure{Place: placeOf(s.Position), Problem: "this expects nothing; add expect. It gets: " + actual}
	case !met:
		return &Failure{Place: placeOf(s.Position), Expected: expected, Actual: actual, Findings: c.suite.describe(decided.Findings)}
	}
	return nil
}

// act does what a step says. It returns no decision if that only changes the state.
func (c *runner) act(ctx context.Context, s *step, outer settings, round int) (*decision.Decision, error) {
	switch s.action {
	case "steps", "now":
		return nil, nil
	case "advance":
		c.now.Store(new(c.now.Load().Add(s.Advance.Value)))
		return nil, nil
	case "approve", "deny":
		return nil, c.answerApproval(ctx, s)
	case "resolve":
		return nil, c.resolve(ctx, s)
	case "result", "error", "response", "response_file":
		return c.answer(ctx, s)
	case "repeat":
		return c.repeat(ctx, s, outer)
	default:
		c.sent = &sentRequest{step: s, settings: s.within(outer), round: round}
		c.around = outer
		return c.send(ctx, *c.sent, s)
	}
}

// repeat sends the last request again, under the settings that have changed since.
func (c *runner) repeat(ctx context.Context, s *step, outer settings) (*decision.Decision, error) {
	if c.sent == nil {
		return nil, errors.New("there is no request to repeat; each case starts afresh, so put both in its steps")
	}
	changes := s.within(outer.since(c.around))
	again := *c.sent
	again.settings = changes.within(c.sent.settings)
	if !s.answers() && again.step.makesUpResponse() {
		return c.send(ctx, again, again.step)
	}
	return c.send(ctx, again, s)
}

// send checks a request and, if that is allowed, the answer that a step gives to it.
func (c *runner) send(ctx context.Context, what sentRequest, answer *step) (*decision.Decision, error) {
	request, err := what.request(c.suite.pack.Name())
	if err != nil {
		return nil, err
	}
	if given := what.Validator.Or("live"); given != "live" {
		ctx = standin.With(ctx, standin.Answer(given))
	}
	d := c.engine.Check(ctx, &request)
	c.approval = cmp.Or(d.ApprovalID, c.approval)
	if !d.Allowed() {
		return &d.Decision, nil
	}
	// On the wrong path the body is no call, and `expect: allow` would prove nothing.
	isSeen := slices.ContainsFunc(d.Calls, func(call decision.Call) bool { return call.Name == what.step.Call.Value })
	if what.step.Call.IsSet() && what.Path.IsSet() && !isSeen {
		return nil, fmt.Errorf("the pack does not read %s as a call of %s; check its routes", request.Path, what.step.Call.Value)
	}
	c.allowed = &exchange{sentRequest: what, request: request, verdict: d}
	if !answer.answers() {
		return &d.Decision, nil
	}
	c.suite.reach(&d.Decision)
	return c.answer(ctx, answer)
}

func (c *runner) answer(ctx context.Context, s *step) (*decision.Decision, error) {
	if c.allowed == nil {
		return nil, errors.New("no request of this case was allowed, so there is none to answer")
	}
	d, err := c.allowed.answer(ctx, c.engine, s)
	c.approval = cmp.Or(d.ApprovalID, c.approval)
	return &d, err
}

func (c *runner) answerApproval(ctx context.Context, s *step) (err error) {
	desk := c.engine.Approvals().AsOperator()
	switch {
	case c.approval == "":
		err = errors.New("no call of this case has asked for an approval")
	case s.action == "approve":
		_, err = desk.Approve(ctx, c.approval, s.Reason)
	default:
		_, err = desk.Deny(ctx, c.approval, s.Reason)
	}
	return err
}

func (c *runner) resolve(ctx context.Context, s *step) error {
	if c.allowed == nil {
		return errors.New("no call of this case was allowed, so there is none to resolve")
	}
	desk := c.engine.Approvals().AsOperator()
	_, err := desk.Resolve(ctx, c.allowed.verdict.ID, decision.Effect(s.Resolve.Value), s.Result.Value.JSON(), "")
	return err
}
