package engine

import (
	"context"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Replay decides a recorded entry again, as of its time. It asks no validator
// or key server, and touches no store.
func (e *Engine) Replay(ctx context.Context, entry *recording.Entry) (recording.Replayed, error) {
	input, err := restoreInput(entry)
	if err != nil {
		return recording.Replayed{}, err
	}
	s := &subject{id: entry.ID, input: input, recorded: true, target: pack.NewTarget(entry.Host, entry.Path)}
	route := e.route(s, restoreRequest(entry))
	var replayed recording.Replayed
	switch {
	case s.pack == nil || s.unread:
	case entry.IsResponse():
		isCallResponse := route.IsCall() && entry.Stage == decision.StageProposal
		s.unread = isCallResponse || s.pack.Chain().StageMode(entry.Stage) == rules.Ignores
	case string(route.API) != entry.Route:
		s.unread = true
		replayed.Open = recording.Bodies
	}
	isRead := s.pack != nil && !s.unread
	if isRead {
		s.input.Caller, s.identityErr = restoreCaller(ctx, s.pack, entry)
		s.readErr = restoreReadError(&s.input, entry, route)
	}

	judged := e.evaluate(ctx, s)
	d := decision.Decision{Findings: judged.Findings}
	setVerdict(&d)
	replayed.Outcome = recording.Outcome{Verdict: d.Verdict, ShadowVerdict: d.ShadowVerdict, Code: d.Code}
	if cause := causeOf(d.Findings); cause != nil {
		replayed.Finding = *cause
	}
	if isRead && d.Allowed() {
		replayed.Awaits = awaitedStage(s.pack, entry)
	}
	if isRead && !replayed.Outcome.Equals(entry.Outcome) {
		replayed.Open = explainingGap(s, &judged, entry, replayed.Outcome)
	}
	return replayed, nil
}

// restoreRequest gives as much of a request as routing reads.
func restoreRequest(entry *recording.Entry) *Request {
	request := &Request{Method: entry.Method, Pack: entry.Pack}
	request.Transport.Dispatch = entry.Via == viaDispatch
	request.Transport.HidesResponses = entry.Via == viaForwardAuth
	if len(entry.Calls) > 0 || entry.Unreadable != "" {
		request.Delivery = httpbody.Withheld
	}
	return request
}

// restoreInput gives the rules what they saw.
func restoreInput(entry *recording.Entry) (tool.Input, error) {
	in := tool.Input{
		Stage:             entry.Stage,
		Now:               entry.Time,
		SeesProposals:     entry.SeesProposals,
		ResultUnavailable: entry.Unseen,
		Message:           tool.Message{Prompts: entry.Prompts, Lists: entry.Lists, Batch: entry.Batch, Resumes: entry.Resumes},
	}
	in.AnswersHaveIDs = slices.ContainsFunc(entry.Calls, func(call recording.Call) bool { return strings.HasSuffix(call.Path, "/params") })
	for _, recorded := range entry.Tools {
		in.Tools = append(in.Tools, protocol.RecordedTool(recorded.Name, recorded.Path, string(recorded.Definition)))
	}
	budget := tool.MaxArgumentValues
	for _, call := range entry.Calls {
		arguments, err := strictjson.Parse(call.Arguments)
		if err != nil {
			return in, err
		}
		tree, err := arguments.Decode(&budget)
		if err != nil {
			return in, err
		}
		in.Calls = append(in.Calls, tool.Call{Name: call.Name, Path: call.Path, JSON: arguments.Raw, Arguments: tree, Broken: call.Broken})
	}
	return in, nil
}

// restoreCaller applies a pack's peers and grants to the recorded caller.
func restoreCaller(ctx context.Context, p *pack.Pack, entry *recording.Entry) (tool.Caller, error) {
	was := &entry.Caller
	identifier := p.Identifier()
	var caller tool.Caller
	switch {
	case was.NeedsNone:
		return caller, nil
	case was.Fault != "" && identifier.VerifiesTokens() && !entry.IsResponse():
		return caller, tool.Errorf(was.Fault, "the caller's token did not pass when it was recorded")
	case was.ID == "" || was.ID == was.Peer:
		caller, _ = identifier.Identify(ctx, identity.Evidence{Peer: was.Peer}, entry.Time) // with no token it cannot fail
	default:
		caller = identifier.Grant(tool.Caller{ID: was.ID, Scopes: was.Scopes, Groups: was.Groups})
	}
	if caller.ID == "" && p.RequiresIdentity() && !entry.IsResponse() {
		return caller, errNoIdentity
	}
	return caller, nil
}

// restoreReadError also names the call on a rest route as this pack does.
func restoreReadError(in *tool.Input, entry *recording.Entry, route pack.Route) error {
	if entry.Unreadable != "" {
		return tool.Errorf(entry.Unreadable, "the body could not be read when it was recorded")
	}
	if route.API == pack.REST && len(in.Calls) == 1 {
		in.Calls[0].Name = route.Tool
	}
	return route.Err
}

// explainingGap says why an outcome that differs from the recorded one may still be no change.
func explainingGap(s *subject, judged *judgement, entry *recording.Entry, now recording.Outcome) recording.Gap {
	was := entry.Outcome
	rehearsal := s.pack.Rehearsal()
	lacksToken := s.input.Caller.ID == "" && entry.Caller.NoIssuer && s.pack.Identifier().VerifiesTokens()
	switch {
	case lacksToken && (now.Code == decision.Unauthenticated || now.Code == decision.ConditionFailed):
		return recording.Tokens
	case rehearsal.MayMisname(entry.Tools):
		return recording.Addresses
	case was.RestsOn == "",
		now.Verdict == decision.Block && was.Verdict != decision.Block,
		now.Verdict == decision.Pending && was.ShadowVerdict != "":
		return ""
	}
	mode := rehearsal.Minds(was.RestsOn, &s.input, &judged.Needs)
	if mode == rules.Enforces || (mode == rules.Watches && was.Verdict == decision.Allow) {
		return was.RestsOn
	}
	return ""
}
