package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/flow"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	// maxFlowReports bounds the findings of one entry for one call.
	maxFlowReports = 20
	// maxOrigins bounds the untrusted things that one finding names.
	maxOrigins = 3
)

// A flowReading is what a model or a caller has read, of which something is untrusted.
type flowReading struct {
	sources         *flow.Sources
	known           *flow.Known
	origins         []string // the untrusted things, oldest first
	hasConversation bool
	asked           map[*flowTool]bool // the answers so far, since a script may make many calls
}

// untrusted names the latest untrusted things.
func (r *flowReading) untrusted() string {
	var named []string
	for _, origin := range slices.Backward(r.origins) {
		if slices.Contains(named, origin) {
			continue
		}
		if len(named) == maxOrigins {
			return strings.Join(named, ", ") + " and more"
		}
		named = append(named, origin)
	}
	return strings.Join(named, ", ")
}

func (r *flowReading) wasAsked(ctx context.Context, entry *flowTool) bool {
	if _, isAnswered := r.asked[entry]; !isAnswered {
		r.asked[entry] = r.sources.UserSaid(func(text string) bool { return matchesAny(ctx, &entry.asked, text) })
	}
	return r.asked[entry]
}

func (t *flowTool) judge(ctx context.Context, in *tool.Input, call *tool.Call, read *flowReading) []decision.Finding {
	if t.when != nil {
		if !t.when.canJudge(in) {
			return nil
		}
		if holds, findings := t.when.evaluate(ctx, &t.source, in, call); !holds {
			return findings
		}
	}
	if t.afterUntrusted {
		return []decision.Finding{t.finding(decision.UntrustedSource, call.Name, "",
			"%s is called after something untrusted was read (%s)", tool.Quoted(call.Name), read.untrusted())}
	}
	targets, findings := t.targetsOf(call)
	if t.asked.Len() > 0 && !read.wasAsked(ctx, t) {
		findings = append(findings, t.finding(decision.UntrustedSource, call.Name, "",
			"no message of the user's is seen to ask for %s, and something untrusted was read (%s)", tool.Quoted(call.Name), read.untrusted()))
	}
	judge := flow.Judge{Sources: read.sources, Known: read.known, UserOnly: t.userOnly}
	judged := map[string]bool{}
	for _, target := range targets {
		if judged[target.text] || ctx.Err() != nil {
			continue
		}
		judged[target.text] = true
		for _, value := range judge.Unsourced(target.text) {
			findings = append(findings, t.unsourced(call, target, value, read))
			if len(findings) >= maxFlowReports {
				return findings
			}
		}
	}
	return findings
}

// A flowTarget is a value that says where a call acts.
type flowTarget struct {
	pointer, text string
	isInText      bool // it is a link in the argument, and not all of it
}

// targetsOf also returns the findings for arguments that cannot be read.
func (t *flowTool) targetsOf(call *tool.Call) (targets []flowTarget, findings []decision.Finding) {
	lookUp := func(fields []field) []fieldValue {
		if len(fields) == 0 || findings != nil {
			return nil
		}
		var values []fieldValue
		values, findings = t.lookUp(fields, call)
		return values
	}
	for _, at := range lookUp(t.targets) {
		flow.Walk(at.value, at.pointer, func(pointer, text string) {
			targets = append(targets, flowTarget{pointer: pointer, text: text})
		})
	}
	for _, at := range lookUp(t.links) {
		flow.Walk(at.value, at.pointer, func(pointer, text string) {
			for _, link := range flow.Links(text) {
				targets = append(targets, flowTarget{pointer: pointer, text: link, isInText: true})
			}
		})
	}
	for _, at := range lookUp(t.commands) {
		remotes, objections := t.remotesOf(call, at)
		targets = append(targets, remotes...)
		findings = append(findings, objections...)
	}
	// An approver could not see what such a call does, either.
	for i := range findings {
		findings[i].Asks = false
	}
	return targets, findings
}

// unsourced words the finding for one value. Only the approver is told the value.
func (t *flowTool) unsourced(call *tool.Call, target flowTarget, value string, read *flowReading) decision.Finding {
	subject := argumentAt(target.pointer) + " of " + tool.Quoted(call.Name)
	if target.isInText {
		subject = "a link in " + subject
	}
	problem := "comes from neither the user nor a trusted tool"
	switch {
	case t.userOnly:
		problem = "does not come from the user"
	case !read.hasConversation:
		problem = "is not a known target"
	}
	origin := "something untrusted was read (" + read.untrusted() + ")"
	if first := read.sources.Origin(value); first != "" {
		origin = "it first appeared in " + first
	}
	finding := t.finding(decision.UntrustedSource, call.Name, target.pointer, "%s %s; %s", subject, problem, origin)
	finding.ForApprover = fmt.Sprintf("the value is %+.300q", value)
	if _, isEcho := read.sources.Returned(value); isEcho {
		finding.ForApprover += "; a trusted tool gave it back only after the model had used it"
	}
	return finding
}
