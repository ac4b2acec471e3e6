package engine

import (
	"context"
	"encoding/json"
	"slices"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// readerOptions say which parts of the response the pack's rules read.
func (r *Response) readerOptions() protocol.ResponseOptions {
	x := &r.exchange
	options := protocol.ResponseOptions{Proposals: x.Proposals, Explain: r.pack.Explains(), Limit: r.engine.options.MaxBody}
	options.VendorTools = r.pack.Chain().ReadsConversation()
	if !x.Messages {
		return options
	}
	chain := r.pack.Chain()
	results := chain.StageMode(decision.StageResult)
	options.Messages = &protocol.MessageOptions{
		Results:         results != rules.Ignores || x.Store != "" || x.Round != "",
		ResultsOptional: x.ResultOptional,
		OwnResultsOnly:  results == rules.Enforces,
		Tools:           r.listingOptions(tool.KindTool),
		Resources:       r.listingOptions(tool.KindResource),
		Prompts:         r.listingOptions(tool.KindPrompt),
	}
	return options
}

func (r *Response) listingOptions(kind tool.Kind) protocol.ListingOptions {
	chain := r.pack.Chain()
	mode := chain.ListingMode(kind)
	return protocol.ListingOptions{
		Read:     mode != rules.Ignores,
		Optional: mode == rules.Watches && !r.shadow,
		Private:  mode == rules.Enforces && chain.ListsByCaller(),
	}
}

// judgeParts judges what one event brings, and reports whether the stream goes
// on. A model's call that fails ends it, unless it gets a stand-in.
// A result that fails is replaced by its
// denial, and a listed tool that fails is removed: those are the edits.
func (r *Response) judgeParts(ctx context.Context, parts []protocol.Part) (edits []tool.Edit, passes bool) {
	r.proposals.later = parts
	defer func() { r.proposals.later = nil }()
	for i := range parts {
		part := &parts[i]
		if len(r.proposals.later) > 0 {
			r.proposals.later = parts[i+1:]
		}
		switch {
		case part.OpensSession:
			r.openSession(part.Session)
		case part.AnswerID != "":
			if refusal := r.noteAnswer(part); refusal != "" {
				edits = append(edits, tool.Edit{Path: part.Path, Value: refusal})
			}
		case part.Stage == decision.StageProposal:
			if !r.judgeOrReplace(ctx, part) {
				return nil, false
			}
		case part.Stage == decision.StageListing:
			if !r.judgeListed(ctx, part) {
				edits = append(edits, tool.Edit{Path: part.Path})
			}
		case part.Missing:
			if !r.judgeMissingResult(ctx, part) {
				return nil, false
			}
		default:
			earlier := len(r.decision.Findings)
			if !r.judgeResult(ctx, part) {
				edits = append(edits, tool.Edit{Path: part.Path, Value: r.denyResult(part, r.decision.Findings[earlier:])})
			}
		}
	}
	return edits, true
}

// judgeProposal also keeps the first calls for the decision.
func (r *Response) judgeProposal(ctx context.Context, part *protocol.Part) bool {
	d := &r.decision
	for _, call := range part.Calls {
		if len(d.Calls) == tool.MaxCalls || r.argumentBytes+len(call.JSON) > r.engine.options.MaxBody {
			break
		}
		r.argumentBytes += len(call.JSON)
		d.Calls = append(d.Calls, decision.Call{Name: call.Name, Arguments: json.RawMessage(call.JSON)})
		d.Details.RequestedTools = appendNew(d.Details.RequestedTools, call.Name)
	}
	passes := r.judge(ctx, part)
	if passes {
		r.warnIfUncovered(part.Calls)
	}
	return passes
}

func (r *Response) judgeListed(ctx context.Context, part *protocol.Part) bool {
	passes := r.judge(ctx, part)
	details := &r.decision.Details
	if len(part.Items) > 0 {
		if !passes && len(details.HiddenTools) < tool.MaxTools {
			details.HiddenTools = append(details.HiddenTools, part.Items[0].Label())
		}
		return passes
	}
	if len(details.RequestedTools) < tool.MaxTools {
		name := part.Tools[0].Name
		details.RequestedTools = append(details.RequestedTools, name)
		if !passes {
			details.HiddenTools = append(details.HiddenTools, name)
		}
	}
	return passes
}

// judgeMissingResult refuses a body that comes in place of a result, if a rule would have read that result.
func (r *Response) judgeMissingResult(ctx context.Context, part *protocol.Part) bool {
	judged := r.engine.evaluate(ctx, r.subject(part))
	wouldRefuse := r.shadow && len(judged.Findings) > 0
	if judged.passes() && !wouldRefuse {
		return true
	}
	r.refuse(tool.Unreadable("it is no JSON-RPC answer to the call, which may have run"))
	return false
}

// denyResult is the answer that takes the place of a result.
func (r *Response) denyResult(part *protocol.Part, findings []decision.Finding) string {
	return protocol.DenyRequest(*r.denialFor(findings), part.Request)
}

// judge evaluates a part, adds what was found to the decision, and reports whether the part may pass.
func (r *Response) judge(ctx context.Context, part *protocol.Part) bool {
	s := r.subject(part)
	judged := r.evaluate(ctx, s)
	s.wasApproved = judged.reservation.ApprovalID != "" && judged.passes()
	r.auditPart(s, judged.Findings)
	r.noteApproval(&judged)

	d := &r.decision
	d.Stage = part.Stage
	mergeDetails(&d.Details, &judged.Details)
	// A long stream must not grow the decision without bound, but a refusal needs its cause.
	isRefusal := !judged.passes() && part.Stage != decision.StageListing
	if len(d.Findings) < tool.MaxTools || isRefusal {
		d.Findings = append(d.Findings, judged.Findings...)
	}
	return judged.passes()
}

// refuse adds a finding that is no policy's.
func (r *Response) refuse(err error) {
	finding := decision.Finding{Code: tool.CodeOf(err), Message: err.Error(), Shadow: r.shadow}
	r.decision.Findings = append(r.decision.Findings, finding)
	s := r.subject(&protocol.Part{Stage: r.decision.Stage})
	s.readErr = err
	r.auditPart(s, []decision.Finding{finding})
}

func (r *Response) subject(part *protocol.Part) *subject {
	x := &r.exchange
	s := &subject{
		id:       r.decision.ID,
		pack:     r.pack,
		response: r,
		target:   pack.NewTarget(x.Host, x.Path),
		shadow:   r.shadow || onlyWatchesTools(r.pack, part.Stage, &part.Message),
		input: tool.Input{
			Message:     part.Message,
			Stage:       part.Stage,
			Now:         r.engine.options.Now(),
			Caller:      x.caller(),
			StoredTools: x.StoredTools,
			OwnTools:    x.OwnTools,
		},
	}
	if part.Stage == decision.StageProposal {
		r.addConversation(&s.input)
	}
	return s
}

// onlyWatchesTools reports whether a message is a listed tool that the pack may not hide, though it may hide resources or prompts.
func onlyWatchesTools(p *pack.Pack, stage decision.Stage, message *tool.Message) bool {
	isListedTool := stage == decision.StageListing && len(message.Tools) > 0
	return isListedTool && p.Chain().ListingMode(tool.KindTool) != rules.Enforces
}

// mergeDetails adds what the rules saw in one part to what they saw in the earlier ones.
func mergeDetails(all, part *decision.Details) {
	for _, name := range part.UndeclaredTools {
		if len(all.UndeclaredTools) < tool.MaxTools {
			all.UndeclaredTools = append(all.UndeclaredTools, name)
		}
	}
	for _, scope := range part.RequiredScopes {
		all.RequiredScopes = appendNew(all.RequiredScopes, scope)
		all.GrantedScopes = part.GrantedScopes
	}
}

func appendNew(list []string, entry string) []string {
	if slices.Contains(list, entry) {
		return list
	}
	return append(list, entry)
}
