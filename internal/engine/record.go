package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

func recordedTransport(t Transport) string {
	switch {
	case t.Dispatch:
		return recording.ViaDispatch
	case t.HidesResponses:
		return recording.ViaForwardAuth
	}
	return ""
}

// requestEntry is what a recording keeps of a request.
func requestEntry(ctx context.Context, c *check, a *Answer) *recording.Entry {
	in := &c.input
	entry := &recording.Entry{
		Version: recording.Version,
		Time:    in.Now.UTC(),
		ID:      a.ID,
		Stage:   a.Stage,
		Outcome: recordedOutcome(c.pack, &a.Decision),
		Circumstances: recording.Circumstances{
			Method:   c.request.Method,
			Host:     c.request.Host,
			Path:     c.target.Sent,
			Pack:     c.request.Pack,
			Via:      recordedTransport(c.transport),
			Route:    string(c.route.API),
			AnyHost:  c.transport.AnyHost,
			OwnTools: c.transport.OwnTools,
		},
	}
	if c.unread {
		entry.Route = string(pack.None)
		return entry
	}
	entry.Caller = recordedCaller(ctx, c)
	if a.ApprovalID != "" && a.Allowed() {
		entry.Outcome.RestsOn = recording.State
	}
	if entry.Outcome.Code == decision.RedactedValue && c.routeMethod != "" { // it may have been in the path, where a recording has placeholders of its own
		entry.Outcome.RestsOn = recording.Values
	}
	if c.readErr != nil {
		entry.Unreadable = tool.CodeOf(c.readErr)
		return entry
	}
	entry.Tools = recordedTools(&tool.Input{Stage: in.Stage, Message: c.read.Message})
	entry.Calls = recordedCalls(in.Calls)
	entry.Items = recordedItems(in.Items)
	entry.Shape = recording.Shape{
		Prompts:        in.Prompts,
		Batch:          in.Batch,
		Lists:          in.Lists,
		ListsItems:     in.ListsItems,
		Resumes:        in.Resumes,
		SeesProposals:  in.SeesProposals,
		Unseen:         in.ResultUnavailable,
		AnswersHaveIDs: in.AnswersHaveIDs,
	}
	if a.Exchange.readsBody() {
		entry.Awaits = awaitedStage(c.pack, entry)
	}
	return entry
}

// partEntry is what a recording keeps of one part of a response.
func partEntry(x *Exchange, s *subject, findings []decision.Finding) *recording.Entry {
	d := decision.Decision{Findings: findings}
	setVerdict(&d)
	entry := &recording.Entry{
		Version: recording.Version,
		Time:    s.input.Now.UTC(),
		ID:      x.ID,
		Stage:   s.input.Stage,
		Tools:   recordedTools(&s.input),
		Calls:   recordedCalls(s.input.Calls),
		Items:   recordedItems(s.input.Items),
		Shape:   recording.Shape{StoredTools: x.StoredTools},
		Outcome: recordedOutcome(s.pack, &d),
		Circumstances: recording.Circumstances{
			Host:     x.Host,
			Path:     x.Path,
			Pack:     x.Pack,
			OwnTools: x.OwnTools,
			Caller:   recording.Caller{ID: x.Caller, Scopes: x.Scopes, Groups: x.Groups},
		},
	}
	if s.wasApproved {
		entry.Outcome.RestsOn = recording.State
	}
	if s.readErr != nil {
		entry.Unreadable = tool.CodeOf(s.readErr)
	}
	return entry
}

// awaitedStage is the stage, of those that are recorded, at which a pack judges the response to a request.
func awaitedStage(p *pack.Pack, entry *recording.Entry) decision.Stage {
	isRead := func(kind tool.Kind) bool { return p.Chain().ListingMode(kind) != rules.Ignores }
	switch {
	case entry.Via != "":
		return ""
	case entry.Prompts && p.Chain().ProposalMode(entry.OwnTools) != rules.Ignores:
		return decision.StageProposal
	case entry.Lists && isRead(tool.KindTool), slices.ContainsFunc(entry.ListsItems, isRead):
		return decision.StageListing
	}
	return ""
}

// withoutGrants finds the scopes that claims bring by themselves.
var withoutGrants = identity.New(identity.Config{})

func recordedCaller(ctx context.Context, c *check) recording.Caller {
	caller := &c.input.Caller
	own, _ := withoutGrants.Identify(ctx, identity.Evidence{Claims: caller.Claims}, c.input.Now) // with no issuer it cannot fail
	if c.request.Caller != nil {
		own = *c.request.Caller
	}
	recorded := recording.Caller{
		ID:        caller.ID,
		Scopes:    own.Scopes,
		Groups:    caller.Groups,
		Peer:      c.request.Peer,
		NoIssuer:  c.pack == nil || !c.pack.VerifiesTokens(),
		NeedsNone: c.needsNoIdentity(),
	}
	if c.identityErr != nil && !errors.Is(c.identityErr, errNoIdentity) {
		recorded.Fault = tool.CodeOf(c.identityErr)
	}
	return recorded
}

func recordedOutcome(p *pack.Pack, d *decision.Decision) recording.Outcome {
	outcome := recording.Outcome{Verdict: d.Verdict, ShadowVerdict: d.ShadowVerdict, Code: d.Code}
	cause := tool.Cause(d.Findings)
	switch {
	case d.Verdict == decision.Replay:
		outcome.RestsOn = recording.State
	case cause == nil || p == nil:
	case cause.Policy == "" && slices.Contains(ledgerCodes, cause.Code):
		outcome.RestsOn = recording.State
	default:
		outcome.RestsOn = recording.Gap(p.Chain().FactBehind(cause))
	}
	return outcome
}

// ledgerCodes are those that come from reserving state, and from no rule.
var ledgerCodes = []decision.Code{decision.StoreUnavailable, decision.CallCancelled}

func recordedTools(in *tool.Input) []recording.Tool {
	schemas := protocol.InputSchemas(in.Tools)
	recorded := make([]recording.Tool, len(in.Tools))
	for i := range in.Tools {
		offered := &in.Tools[i]
		definition := offered.Entry
		if in.Stage != decision.StageListing {
			definition = protocol.Outline(offered)
		}
		recorded[i] = recording.Tool{
			Name:        tool.WithoutSecrets(offered.Name),
			OtherNames:  recordedOtherNames(offered.OtherNames),
			Path:        offered.Path(),
			InputSchema: json.RawMessage(schemas[i]),
			Definition:  json.RawMessage(definition),
		}
	}
	return recorded
}

func recordedCalls(calls []tool.Call) []recording.Call {
	recorded := make([]recording.Call, len(calls))
	for i, call := range calls {
		recorded[i] = recording.Call{
			Name:       call.Name,
			OtherNames: recordedOtherNames(call.OtherNames),
			Path:       call.Path,
			Arguments:  json.RawMessage(call.JSON),
			Broken:     call.Broken,
		}
	}
	return recorded
}

func recordedItems(items []tool.Item) []recording.Item {
	var recorded []recording.Item
	for _, item := range items {
		name := item.WithoutSecrets()
		recorded = append(recorded, recording.Item{Kind: item.Kind, Name: name, IsTemplate: item.IsTemplate, Path: item.Path, IsCut: name != item.Name})
	}
	return recorded
}

// recordedOtherNames leaves out any that is a remote server's URL, which may hold a secret.
func recordedOtherNames(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.Contains(name, "://") })
}
