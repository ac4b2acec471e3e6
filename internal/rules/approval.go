package rules

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var approvalPolicy = policy{
	name:         "approval",
	about:        "Makes calls wait for a person.",
	block:        blockOf(newApproval),
	noExceptions: true,
}

type approvalSettings struct {
	Entry
	termSettings
	Tools   packfile.Map[approvalEntrySettings] `key:"tools" about:"The tools that wait for a person, by name or pattern."`
	Webhook packfile.At[webhookSettings]        `key:"webhook" about:"Where to announce each new approval."`
}

type approvalEntrySettings struct {
	Entry
	termSettings
	proposalSettings
	When packfile.At[string] `key:"when" about:"A CEL condition for the calls that need approval. By default, all."`
}

// approval makes a call wait for a person.
type approval struct {
	info      Info
	tools     toolTable[*approvalEntry]
	defaults  terms // for its entries, and for the rules that ask
	entries   []*approvalEntry
	waits     Waits // of its entries
	coverages []Coverage
	webhook   *Webhook
	history   historyKeeper
	keys      *idempotency // an approval also covers a retry under another key
}

// An approvalEntry is one entry of "tools".
type approvalEntry struct {
	proposalEntry
	terms
	pattern string
	when    *condition // nil for always
}

func newApproval(l *Loader, settings *approvalSettings) Rule {
	a := &l.chain.approval
	a.defaults = l.terms(&settings.termSettings, defaultTerms)
	for _, entry := range settings.Tools {
		a.add(l, entry.Key, &entry.Value)
	}
	a.webhook = l.webhook(settings.Webhook)
	return a
}

func (a *approval) add(l *Loader, pattern packfile.At[string], written *approvalEntrySettings) {
	entry := &approvalEntry{
		proposalEntry: l.proposalEntry("approval of "+pattern.Value, written.Entry, written.proposalSettings, &a.info),
		pattern:       pattern.Value,
		when:          l.condition(written.When),
		terms:         l.terms(&written.termSettings, a.defaults),
	}
	a.entries = append(a.entries, entry)
	a.tools.add(l.calledPattern(pattern), entry)
	a.coverages = append(a.coverages, entry.describe())

	paths := written.Ignore
	if entry.when != nil {
		paths = slices.Concat(paths, entry.when.paths)
		a.history.add(l, pattern, &historyReader{condition: entry.when, source: entry.source, applies: entry.coversProposals}, &a.info)
		if entry.when.readsClaims {
			a.info.Reads = append(a.info.Reads, readOf(tool.FactClaims, entry.source, "condition for the approval of", pattern))
		}
	}
	a.info.listStateful(entry.source, "approval of", paths, pattern)
	if !entry.shadow {
		a.waits.add(entry.wait, entry.coverage == coversAlways)
	}
	a.info.NeedsPeople = a.info.NeedsPeople || !entry.shadow
}

func (a *approval) Info() Info { return a.info }

func (a *approval) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	outcome.Needs.Keeps = a.history.keep(in)
	outcome.Report(checkUnseenOffer(in, &a.tools)...)
	for call := range callsOf(ctx, in) {
		for entry := range a.tools.forCall(call) {
			canJudge := entry.when == nil || entry.when.canJudge(in)
			if canJudge && entry.coversCallsOf(in) {
				a.judge(ctx, in, call, entry, &outcome)
			}
		}
	}
	return outcome
}

func (a *approval) judge(ctx context.Context, in *tool.Input, call *tool.Call, entry *approvalEntry, outcome *tool.Outcome) {
	isRequired := true
	if entry.when != nil {
		holds, findings := entry.when.evaluate(ctx, &entry.source, in, call)
		outcome.Report(findings...)
		isRequired = holds
	}
	if outcome.Details.ApprovalRequired == nil || isRequired {
		outcome.Details.ApprovalRequired = new(isRequired)
		outcome.Details.ApprovalPresent = new(false)
	}
	if !isRequired {
		return
	}
	if objections := entry.checkStateful(in, call); objections != nil {
		outcome.Report(objections...)
		return
	}
	if objections := entry.checkKnown(call, entry.ignore); objections != nil {
		outcome.Report(objections...)
		return
	}
	if entry.shadow {
		outcome.Report(entry.finding(decision.ApprovalRequired, call.Name, "",
			"the call to %s would wait for a person's approval", tool.Quoted(call.Name)))
		return
	}
	outcome.Needs.Approval = outcome.Needs.Approval.Join(a.need(entry, call))
}

// need is the approval that one entry asks for. A call in a script is a reason to approve the whole script.
func (a *approval) need(entry *approvalEntry, call *tool.Call) *tool.Approval {
	needed := entry.approval(entry.forLedger(call.Name))
	needed.Askers = a.askers(call)
	if call.InScript {
		reason := entry.finding(decision.ApprovalRequired, call.Name, "", "the script calls %s", tool.Quoted(call.Name))
		needed.Reasons = []tool.Reason{{Finding: reason}}
		return needed
	}
	needed.Digest = a.digest(call, entry.ignore)
	needed.Message = entry.message
	return needed
}

// digest identifies a call's arguments, less those that may change after the approval.
func (a *approval) digest(call *tool.Call, ignore []field) string {
	digest := digestOf(call.Arguments, slices.Concat(ignore, a.keys.volatileFields(call)))
	if hasLoneSurrogate(call.JSON) {
		return digest + call.JSON
	}
	return digest
}

// reviewApproval warns of a block that neither names a tool nor serves a rule that asks.
func (l *Loader) reviewApproval(block *packfile.Node) {
	isIdle := block != nil && len(l.chain.approval.info.Listed) == 0 && l.chain.asking == Ignores
	if isIdle && len(l.File.Problems) == 0 {
		l.File.Warnf(block.Position, "approval restricts nothing; give it tools, or remove it")
	}
}
