package rules

import (
	"cmp"
	"context"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const defaultApprover = "toolgate:approve"

type approvalSettings struct {
	Entry
	Tools packfile.Map[struct {
		Entry
		When      packfile.At[string]        `key:"when" about:"A CEL condition for the calls that need approval. By default, all."`
		Expires   packfile.At[time.Duration] `key:"expires" about:"Runs from the request, and again from the answer. By default, 15m."`
		Wait      time.Duration              `key:"wait" about:"How long the check holds for the answer. Keep it under the proxy's timeout."`
		Approvers []packfile.At[string]      `key:"approvers" is:"lone" about:"Scopes, any of which may answer. By default, toolgate:approve."`
		Ignore    []packfile.At[string]      `key:"ignore" about:"Arguments that may change after the approval."`
	}] `key:"tools" about:"The tools that wait for a person, by name or pattern."`
	Webhook *struct {
		Endpoint packfile.At[string] `key:"endpoint" is:"required" about:"The URL to post to."`
		Secret   *secretRef          `key:"secret_key_ref" about:"The key that signs each post."`
	} `key:"webhook" about:"Where to announce each new approval."`
}

// A Webhook is told of each approval that is asked for.
type Webhook struct{ Endpoint, Secret string }

// approval makes a call wait for a person.
type approval struct {
	chain     *Chain
	tools     glob.Table[*approvalRule]
	approvers []string // of any tool
	webhook   *Webhook
}

type approvalRule struct {
	rule
	when          *condition // nil for always
	expires, wait time.Duration
	approvers     []string
	ignore        []field
}

func newApproval(l *Loader, settings *approvalSettings) policy {
	a := &l.chain.approval
	a.chain = l.chain
	for _, toolName := range settings.Tools {
		written := toolName.Value
		entry := &approvalRule{
			rule: l.statefulRule(written.Entry), when: l.condition(written.When), ignore: l.plainFields(written.Ignore),
			expires: l.duration(written.Expires, 15*time.Minute), wait: written.Wait, approvers: l.scopes(written.Approvers),
		}
		if len(entry.approvers) == 0 {
			entry.approvers = []string{defaultApprover}
		}
		l.chain.needsPeople = l.chain.needsPeople || !entry.shadow
		a.approvers = append(a.approvers, entry.approvers...)
		a.tools.Add(l.calledPattern(toolName.Key), entry)
		paths := written.Ignore
		if entry.when != nil {
			paths = slices.Concat(paths, entry.when.paths)
		}
		l.list(entry.rule, "approval of", paths, toolName.Key)
	}
	if hook := settings.Webhook; hook != nil {
		a.webhook = &Webhook{Endpoint: l.endpoint(hook.Endpoint).String()}
		a.webhook.Secret, _ = l.secret(hook.Secret)
	}
	return a
}

func (a *approval) check(ctx context.Context, in *Input) (findings []decision.Finding) {
	for i := range in.Calls {
		call := &in.Calls[i]
		for _, entry := range a.tools.Matching(call.Name) {
			required := true
			objections := []decision.Finding(nil)
			if entry.when != nil {
				required, objections = entry.when.evaluate(ctx, &entry.rule, in, call)
			}
			if details := in.Details; details.ApprovalRequired == nil || required {
				details.ApprovalRequired = new(required)
				details.ApprovalPresent = new(false)
			}
			if required {
				objections = entry.mayKeepState(in, call)
			}
			findings = append(findings, objections...)
			switch {
			case !required || objections != nil:
			case entry.shadow:
				findings = append(findings, entry.finding(decision.ApprovalRequired, call.Name, "",
					"the call to %s would wait for a person's approval", tool.Quoted(call.Name)))
			default:
				a.require(in, entry, call)
			}
		}
	}
	return findings
}

// require makes one approval of all the entries that ask for one, as strict as each.
func (a *approval) require(in *Input, entry *approvalRule, call *tool.Call) {
	if in.Needs.Approval == nil {
		in.Needs.Approval = &tool.Approval{Source: entry.source(call.Name), Expires: entry.expires}
	}
	needed := in.Needs.Approval
	needed.Digest += digestOf(call.Arguments, slices.Concat(entry.ignore, a.chain.idempotency.volatile(call.Name)))
	if hasLoneSurrogate(call.JSON) {
		needed.Digest += call.JSON
	}
	needed.Message = cmp.Or(needed.Message, entry.message)
	needed.Expires = min(needed.Expires, entry.expires)
	needed.Wait = max(needed.Wait, entry.wait)
}

// Webhook returns nil if the pack has none.
func (c *Chain) Webhook() *Webhook { return c.approval.webhook }

// MayApprove reports whether scopes satisfy every entry that names a tool.
func (c *Chain) MayApprove(toolName string, scopes []string) bool {
	named := false
	for _, entry := range c.approval.tools.Matching(toolName) {
		named = true
		if !anyOf(entry.approvers, scopes) {
			return false
		}
	}
	return named || slices.Contains(scopes, defaultApprover)
}

// MayApproveSome reports whether scopes are those of an approver of any tool.
func (c *Chain) MayApproveSome(scopes []string) bool {
	return anyOf(c.approval.approvers, scopes) || slices.Contains(scopes, defaultApprover)
}

func anyOf(wanted, held []string) bool {
	return slices.ContainsFunc(wanted, func(scope string) bool { return slices.Contains(held, scope) })
}
