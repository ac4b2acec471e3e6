package rules

import (
	"cmp"
	"context"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	defaultApprover = "toolgate:approve"
	defaultExpiry   = 15 * time.Minute
)

var approvalPolicy = policy{
	name:         "approval",
	about:        "Makes calls wait for a person.",
	block:        blockOf(newApproval),
	mainKeys:     "tools",
	noExceptions: true,
}

type approvalSettings struct {
	Entry
	Tools   packfile.Map[approvalEntrySettings] `key:"tools" about:"The tools that wait for a person, by name or pattern."`
	Webhook *webhookSettings                    `key:"webhook" about:"Where to announce each new approval."`
}

type approvalEntrySettings struct {
	Entry
	When      packfile.At[string]        `key:"when" about:"A CEL condition for the calls that need approval. By default, all."`
	Expires   packfile.At[time.Duration] `key:"expires" about:"Runs from the request, and again from the answer. By default, 15m."`
	Wait      time.Duration              `key:"wait" about:"How long the check holds for the answer. Keep it under the proxy's timeout."`
	Approvers []packfile.At[string]      `key:"approvers" is:"lone" about:"Scopes, any of which may answer. By default, toolgate:approve."`
	Ignore    []packfile.At[string]      `key:"ignore" about:"Arguments that may change after the approval."`
}

type webhookSettings struct {
	Endpoint packfile.At[string] `key:"endpoint" is:"required" about:"The URL to post to."`
	Secret   *secretRef          `key:"secret_key_ref" about:"The key that signs each post."`
}

// A Webhook is told of each approval that is asked for.
type Webhook struct{ Endpoint, Secret string }

// approval makes a call wait for a person.
type approval struct {
	info      Info
	tools     toolTable[*approvalEntry]
	approvers []string // of any tool
	webhook   *Webhook
	keys      *idempotency // an approval also covers a retry under another key
}

// An approvalEntry is one entry of "tools".
type approvalEntry struct {
	source
	when          *condition // nil for always
	expires, wait time.Duration
	approvers     []string
	ignore        []field
}

func newApproval(l *Loader, settings *approvalSettings) Rule {
	a := &l.chain.approval
	a.keys = &l.chain.idempotency
	for _, entry := range settings.Tools {
		a.add(l, entry.Key, &entry.Value)
	}
	if hook := settings.Webhook; hook != nil {
		secret, _ := l.secret(hook.Secret) // a server does not start without it
		a.webhook = &Webhook{Endpoint: l.endpoint(hook.Endpoint).String(), Secret: secret}
	}
	return a
}

func (a *approval) add(l *Loader, pattern packfile.At[string], written *approvalEntrySettings) {
	entry := &approvalEntry{
		source:    l.source(written.Entry),
		when:      l.condition(written.When),
		ignore:    l.plainFields(written.Ignore),
		expires:   l.duration(written.Expires, defaultExpiry),
		wait:      written.Wait,
		approvers: l.scopes(written.Approvers),
	}
	if len(entry.approvers) == 0 {
		entry.approvers = []string{defaultApprover}
	}
	a.approvers = append(a.approvers, entry.approvers...)
	a.tools.add(l.calledPattern(pattern), entry)

	paths := written.Ignore
	if entry.when != nil {
		paths = slices.Concat(paths, entry.when.paths)
		if entry.when.readsClaims {
			a.info.Reads = append(a.info.Reads, readOf(tool.FactClaims, entry.source, "condition for the approval of", pattern))
		}
	}
	a.info.listStateful(entry.source, "approval of", paths, pattern)
	a.info.NeedsPeople = a.info.NeedsPeople || !entry.shadow
}

func (a *approval) Info() Info { return a.info }

func (a *approval) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	for call := range callsOf(ctx, in) {
		for entry := range a.tools.forCall(call) {
			if entry.when == nil || entry.when.canJudge(in) {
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
	if entry.shadow {
		outcome.Report(entry.finding(decision.ApprovalRequired, call.Name, "",
			"the call to %s would wait for a person's approval", tool.Quoted(call.Name)))
		return
	}
	a.addNeed(&outcome.Needs, entry, call)
}

// addNeed makes one approval of all the entries that ask for one, as strict as each.
func (a *approval) addNeed(needs *tool.Needs, entry *approvalEntry, call *tool.Call) {
	if needs.Approval == nil {
		needs.Approval = &tool.Approval{Source: entry.forLedger(call.Name), Expires: entry.expires}
	}
	needed := needs.Approval
	needed.Digest += digestOf(call.Arguments, slices.Concat(entry.ignore, a.keys.volatileFields(call)))
	if hasLoneSurrogate(call.JSON) {
		needed.Digest += call.JSON
	}
	needed.Message = cmp.Or(needed.Message, entry.message)
	needed.Expires = min(needed.Expires, entry.expires)
	needed.Wait = max(needed.Wait, entry.wait)
}

// Webhook returns the pack's webhook for approvals, or nil.
func (c *Chain) Webhook() *Webhook { return c.approval.webhook }

// MayApprove reports whether scopes satisfy every entry that names a tool.
func (c *Chain) MayApprove(toolName string, scopes []string) bool {
	isNamed := false
	for entry := range c.approval.tools.matching(toolName, nil) {
		isNamed = true
		if !containsAny(scopes, entry.approvers) {
			return false
		}
	}
	return isNamed || slices.Contains(scopes, defaultApprover)
}

// MayApproveSome reports whether scopes are those of an approver of any tool.
func (c *Chain) MayApproveSome(scopes []string) bool {
	return containsAny(scopes, c.approval.approvers) || slices.Contains(scopes, defaultApprover)
}

func containsAny(held, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(scope string) bool { return slices.Contains(held, scope) })
}
