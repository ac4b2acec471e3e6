package engine

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"slices"

	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// evaluate is the one way to a verdict. It refuses what could not be routed,
// identified or read, runs the pack's rules, and reserves the state that a
// call which passes them needs.
func (e *Engine) evaluate(ctx context.Context, s *subject) (j judgement) {
	defer func() {
		if recover() != nil {
			j.refuse(panicError(s.id))
		}
		markShadow(s, j.Findings)
		concealJudgement(s, &j)
	}()
	if s.unread {
		return j
	}
	if s.pack == nil {
		j.refuse(cmp.Or(s.packErr, s.readErr))
		return j
	}
	j.refuse(s.identityErr)
	if s.isCallerRefused() {
		return j
	}
	if s.readErr != nil {
		j.refuse(s.readErr)
		return j
	}

	redactions := editAndRedact(ctx, s, &j)
	if j.passes() {
		e.runRules(ctx, s, &j)
	}
	j.dropCuredFindings()
	j.edits = append(j.edits, redactions...)
	markShadow(s, j.Findings)
	if s.readErr != nil { // the rules ran out of time
		return j
	}
	if j.passes() {
		j.refuse(cmp.Or(checkNamed(&s.input), checkResultIsDistinct(s, &j.Needs)))
		j.Report(checkCanRemember(s)...)
		j.Report(checkCanRedactResult(s)...)
		markShadow(s, j.Findings)
	}
	if j.passes() && !s.reservesLater {
		e.reserve(ctx, s, &j)
		markShadow(s, j.Findings)
	}
	if j.passes() {
		e.remember(ctx, s, &j)
	}
	return j
}

// editAndRedact changes a request as the rules ask, and returns the edits of redaction.
func editAndRedact(ctx context.Context, s *subject, j *judgement) []decision.Edit {
	chain := s.pack.Chain()
	if s.editor == nil && s.rewriter == nil {
		return nil
	}
	if layers := chain.Layers(); layers != nil {
		return editByLayers(ctx, s, j, layers)
	}
	editRequest(ctx, s, j, chain)
	return redactRequest(ctx, s, j, chain)
}

var errOutOfTime = tool.Errorf(decision.Overloaded,
	"the check was given up before the rules had decided; send less at once, or raise the proxy's timeout")

// runRules adds the outcome of the pack's rules to a judgement. If time runs
// out first, the subject counts as one that could not be read.
func (e *Engine) runRules(ctx context.Context, s *subject, j *judgement) {
	e.addContext(s)
	if s.input.Stage == decision.StageResult {
		// The ledger keeps a result's verdict for retries, so it is needed even once the client has left.
		ctx = context.WithoutCancel(ctx)
	}
	unknown := e.lookUpMark(ctx, s)
	outcome, err := s.pack.Chain().Run(ctx, &s.input)
	j.Merge(&outcome)
	j.Report(unknown...)
	if err != nil {
		s.readErr = errOutOfTime
		j.refuse(s.readErr)
	}
	if s.check != nil && s.check.route.Unrouted != "" && j.passes() {
		e.judgeUnrouted(ctx, s.check, j)
	}
}

// addContext gives the rules what the message itself does not show.
func (e *Engine) addContext(s *subject) {
	in := &s.input
	in.AnonymousState = s.pack.AnonymousState()
	switch {
	case in.Stage == decision.StageProposal:
		describeProposals(s)
	case !in.Has(tool.FactListings):
	case in.Stage == decision.StageListing:
		e.changedTools.noteListing(s)
	case in.Stage == decision.StageCall:
		in.ChangedTools = e.changedTools.forCalls(s)
	}
}

// checkNamed refuses a call with no name, which no rule could match.
func checkNamed(in *tool.Input) error {
	if !slices.ContainsFunc(in.Calls, func(call tool.Call) bool { return call.Name == "" }) {
		return nil
	}
	switch in.Stage {
	case decision.StageProposal:
		return tool.Unreadable("a call has no name")
	case decision.StageCall:
		return tool.Errorf(decision.UndeclaredTool, "the call has no name that can be read")
	default:
		return nil
	}
}

// checkResultIsDistinct refuses a call whose result must be judged, if the
// response would not show which of its parts that result is.
func checkResultIsDistinct(s *subject, needs *tool.Needs) error {
	switch {
	case !needs.Result, !s.transport.showsResponses(), s.input.AnswersHaveIDs:
		return nil
	case readsProposals(s.pack, s.transport, &s.input.Message):
		return tool.Errorf(decision.AmbiguousBody, "the body reads both as a call and as a request to a model; send one")
	case len(s.input.Calls) > 1:
		return tool.Errorf(decision.UnsupportedBody, "the results of several calls cannot be told apart in one response; send each call alone")
	}
	return nil
}

// markShadow makes findings only report where nothing may be refused. That
// includes a stage of a response that only rules in shadow asked for: turning
// one of those on must not make another rule refuse what it did not see before.
func markShadow(s *subject, findings []decision.Finding) {
	namePack(s.pack, findings)
	isResponse := s.pack != nil && !s.input.IsRequest()
	onlyWatched := isResponse && stageMode(s) != rules.Enforces
	for i := range findings {
		if s.shadow || (onlyWatched && findings[i].Policy != "") {
			findings[i].Shadow = true
		}
	}
}

// stageMode says how closely the pack looks at a part of a response.
func stageMode(s *subject) rules.StageMode {
	if s.input.Stage == decision.StageProposal {
		return s.pack.Chain().ProposalMode(s.input.OwnTools)
	}
	return s.pack.Chain().StageMode(s.input.Stage)
}

// panicError logs the stack of a panic, but not its value, which may quote the message.
func panicError(id string) error {
	slog.Error("a check panicked", "decision_id", id, "stack", string(debug.Stack()))
	return tool.Errorf(decision.InternalError, "toolgate failed on this message; its error log has the cause")
}
