package policy

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

// BlindRules is for toolgate's own replay: the rules that a recording cannot judge in full.
func (p *Pack) BlindRules() []recording.BlindRule { return p.rehearsal.Blind }

// Replay is for toolgate's own replay: it decides a recorded entry again, as of
// its time. It asks no validator or key server, and touches no store.
func (e *Engine) Replay(ctx context.Context, entry *recording.Entry) (recording.Replayed, error) {
	c := &check{engine: e, target: newTarget(entry.Host, entry.Path), now: entry.Time}
	c.request = Request{Method: entry.Method, Via: Via(slices.Index(viaNames[:], entry.Via))}
	if err := restore(&c.input, entry); err != nil {
		return recording.Replayed{}, err
	}
	open := c.rehearse(ctx, entry)
	d := &c.decision
	settle(d)
	now := recording.Replayed{Outcome: recording.Outcome{Verdict: d.Verdict, ShadowVerdict: d.ShadowVerdict, Code: d.Code}, Open: open}
	if cause := causeOf(d); cause != nil {
		now.Finding = *cause
	}
	if c.found != nil && d.Allowed() {
		now.Awaits = c.pack.awaits(entry)
	}
	if open == "" && c.found != nil && !now.Outcome.Equals(entry.Outcome) {
		now.Open = c.doubt(entry, now.Outcome)
	}
	return now, nil
}

// restore gives the policies what they saw.
func restore(in *rules.Input, entry *recording.Entry) error {
	in.Stage = entry.Stage
	in.Now = entry.Time
	in.Resumes = entry.Resumes
	in.SeesProposals = entry.SeesProposals
	in.Unseen = entry.Unseen
	if entry.Batch {
		in.RPC = make([]decision.RPCRequest, 1)
		in.Body = strictjson.Value{Raw: "[]"}
	}
	for _, tool := range entry.Tools {
		in.Tools = append(in.Tools, dialect.RecordedTool(tool.Name, tool.Path, string(tool.Definition)))
	}
	budget := dialect.MaxArgumentValues
	for _, call := range entry.Calls {
		var tree strictjson.Tree
		arguments, err := strictjson.Parse(call.Arguments)
		if err == nil {
			tree, err = arguments.Decode(&budget)
		}
		if err != nil {
			return err
		}
		in.Calls = append(in.Calls, dialect.Call{Name: call.Name, Path: call.Path, JSON: arguments.Raw, Arguments: tree, Broken: call.Broken})
	}
	return nil
}

// rehearse is run for an entry. It returns what is lacking, if the entry cannot be judged at all.
func (c *check) rehearse(ctx context.Context, entry *recording.Entry) recording.Gap {
	var unmatched *dialect.Fault
	c.pack, unmatched = choose(c.engine.Packs(), entry.Pack, &c.target)
	if c.refuse(unmatched) || !c.pack.enabled {
		return ""
	}
	d := &c.decision
	in := &c.input
	c.route, c.tool = c.pack.route(&c.request, &c.target)
	switch reading := c.route.reading(); {
	case reading == apiNone || (entry.IsResponse() && ((c.route != nil && entry.Stage == decision.StageProposal) || c.pack.chain.Attention(entry.Stage) == rules.Ignores)):
		return ""
	case reading != entry.Route && !entry.IsResponse():
		return recording.Bodies
	}
	c.found = &in.Request
	unknown := c.recallCaller(ctx, entry)
	unreadable := c.recallBody(entry)
	if refused := (c.refuse(unknown) && !c.pack.shadow) || c.refuse(unreadable); !refused {
		in.Details = &d.Details
		in.AnonymousState = c.pack.callers.anonymousState
		d.Findings = append(d.Findings, c.pack.rehearsal.Run(ctx, in)...)
		c.refuseNameless(in.Calls)
	}
	if entry.IsResponse() {
		c.pack.soften(d.Findings, entry.Stage, c.pack.shadow)
	} else if approval := in.Needs.Approval; approval != nil && rules.Deciding(d.Findings) == nil {
		d.Findings = append(d.Findings, approval.Source(decision.ApprovalRequired, "the call to %s would wait for a person's approval", dialect.Quoted(in.Calls[0].Name)))
	}
	return ""
}

// recallCaller applies this pack's peers and grants to the recorded caller.
func (c *check) recallCaller(ctx context.Context, entry *recording.Entry) *dialect.Fault {
	was := &entry.Caller
	callers := c.pack.callers
	switch {
	case was.NeedsNone:
		return nil
	case was.Fault != "" && callers.VerifiesTokens() && !entry.IsResponse():
		return dialect.Faultf(was.Fault, "the caller's token did not pass when it was recorded")
	case was.ID == "" || was.ID == was.Peer:
		c.input.Caller, _ = callers.Identify(ctx, identity.Evidence{Peer: was.Peer}, c.now) // with no token it cannot fail
	default:
		c.input.Caller = callers.Grant(Caller{ID: was.ID, Scopes: was.Scopes, Groups: was.Groups})
	}
	if c.input.Caller.ID == "" && callers.required && !entry.IsResponse() {
		return noIdentity
	}
	return nil
}

func (c *check) recallBody(entry *recording.Entry) (fault *dialect.Fault) {
	if entry.Unreadable != "" {
		return dialect.Faultf(entry.Unreadable, "the body could not be read when it was recorded")
	}
	if c.route.reading() == apiREST && len(c.input.Calls) == 1 {
		c.input.Calls[0].Name, fault = c.restTool()
	}
	return fault
}

// doubt says why an outcome that differs from the recorded one may still be no change.
func (c *check) doubt(entry *recording.Entry, now recording.Outcome) recording.Gap {
	was := entry.Outcome
	rehearsal := c.pack.rehearsal
	switch {
	case c.input.Caller.ID == "" && entry.Caller.NoIssuer && c.pack.callers.VerifiesTokens() &&
		(now.Code == decision.Unauthenticated || now.Code == decision.ConditionFailed):
		return recording.Tokens
	case rehearsal.MayMisname(entry.Tools):
		return recording.Addresses
	case was.RestsOn == "",
		now.Verdict == decision.Block && was.Verdict != decision.Block,
		now.Verdict == decision.Pending && was.ShadowVerdict != "":
		return ""
	}
	minds := rehearsal.Minds(was.RestsOn, &c.input)
	if minds == rules.Enforces || (minds == rules.Watches && was.Verdict == decision.Allow) {
		return was.RestsOn
	}
	return ""
}
