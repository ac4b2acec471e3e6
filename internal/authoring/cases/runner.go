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

// A scene is the state of one case.
type scene struct {
	suite    *Suite
	engine   *engine.Engine
	now      atomic.Pointer[time.Time] // the store reads it in the background
	sent     *sending
	around   settings // those of the steps around sent
	allowed  *exchange
	approval string
	compared bool
}

func (c *scene) setClock(to text) {
	if now, err := parseTime(to.Value); err == nil { // it was checked at load, and may be unset
		c.now.Store(&now)
	}
}

// play returns the first failure, or nil.
func (c *scene) play(ctx context.Context, s *step, outer settings, round int) *Failure {
	c.setClock(s.Now)
	for i := range s.Times.Or(1) {
		if s.Times.IsSet() {
			round = i + 1
		}
		if failure := c.playOnce(ctx, s, outer, round); failure != nil {
			if s.Times.IsSet() && failure.Round == 0 {
				failure.Round = round
			}
			return failure
		}
	}
	return nil
}

func (c *scene) playOnce(ctx context.Context, s *step, outer settings, round int) *Failure {
	for i := range s.Steps.Value {
		if failure := c.play(ctx, &s.Steps.Value[i], s.within(outer), round); failure != nil {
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
	c.compared = true
	c.suite.reach(decided)
	switch expected, actual, met := s.Expect.compare(decided); {
	case expected == "":
		return &Failure{Place: placeOf(s.Position), Problem: "this expects nothing; add expect. It gets: " + actual}
	case !met:
		return &Failure{Place: placeOf(s.Position), Expected: expected, Actual: actual, Findings: c.suite.describe(decided.Findings)}
	}
	return nil
}

// act returns no decision for a step that only changes the scene.
func (c *scene) act(ctx context.Context, s *step, outer settings, round int) (*decision.Decision, error) {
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
		if c.sent == nil {
			return nil, errors.New("there is no request to repeat; each case starts afresh, so put both in its steps")
		}
		again := sending{c.sent.step, s.within(outer.since(c.around)).within(c.sent.settings), c.sent.round}
		if !s.answers() && (again.step.Propose.IsSet() || again.step.List.IsSet()) {
			s = again.step
		}
		return c.send(ctx, again, s)
	default:
		c.sent = &sending{s, s.within(outer), round}
		c.around = outer
		return c.send(ctx, *c.sent, s)
	}
}

func (c *scene) send(ctx context.Context, what sending, answer *step) (*decision.Decision, error) {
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
	c.allowed = (&exchange{what, request, d})
	if !answer.answers() {
		return &d.Decision, nil
	}
	c.suite.reach(&d.Decision)
	return c.answer(ctx, answer)
}

func (c *scene) answer(ctx context.Context, s *step) (*decision.Decision, error) {
	if c.allowed == nil {
		return nil, errors.New("no request of this case was allowed, so there is none to answer")
	}
	d, err := c.allowed.answer(ctx, c.engine, s)
	return &d, err
}

func (c *scene) answerApproval(ctx context.Context, s *step) (err error) {
	switch desk := c.engine.Approvals().AsOperator(); {
	case c.approval == "":
		err = errors.New("no call of this case has asked for an approval")
	case s.action == "approve":
		_, err = desk.Approve(ctx, c.approval, s.Reason)
	default:
		_, err = desk.Deny(ctx, c.approval, s.Reason)
	}
	return err
}

func (c *scene) resolve(ctx context.Context, s *step) error {
	if c.allowed == nil {
		return errors.New("no call of this case was allowed, so there is none to resolve")
	}
	_, err := c.engine.Approvals().AsOperator().Resolve(ctx, c.allowed.decision.ID, decision.Effect(s.Resolve.Value), s.Result.Value.JSON())
	return err
}
