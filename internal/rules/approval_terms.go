package rules

import (
	"slices"
	"time"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
)

// termSettings are the keys that approval's block and its entries share.
type termSettings struct {
	Expires   packfile.At[time.Duration] `key:"expires" about:"Runs from the request, and again from the answer. By default, 15m."`
	Wait      packfile.At[time.Duration] `key:"wait" about:"How long the call is held for the answer. Keep it under the proxy's timeout."`
	Approvers []packfile.At[string]      `key:"approvers" is:"lone" about:"Scopes, any of which may answer. By default, toolgate:approve."`
	Groups    []packfile.At[string]      `key:"approver_groups" is:"lone" about:"Groups, a member of any of which may answer. With approvers, either will do."`
	Ignore    []packfile.At[string]      `key:"ignore" about:"Arguments that may change after the approval."`
}

// terms say who answers for a call, how long that may take, and what the answer covers.
type terms struct {
	expires, wait time.Duration
	approvers     approvers
	ignore        []field
}

var defaultTerms = terms{expires: 15 * time.Minute, approvers: approvers{scopes: []string{"toolgate:approve"}}}

// terms takes what is not written from inherited. The arguments to ignore add up.
func (l *Loader) terms(written *termSettings, inherited terms) terms {
	compiled := terms{
		expires:   l.duration(written.Expires, inherited.expires),
		wait:      written.Wait.Or(inherited.wait),
		approvers: approvers{scopes: l.scopes(written.Approvers), groups: packfile.Values(written.Groups)},
		ignore:    slices.Concat(inherited.ignore, l.plainFields(written.Ignore)),
	}
	if compiled.approvers.isEmpty() {
		compiled.approvers = inherited.approvers
	}
	return compiled
}

func (t *terms) approval(by tool.Source) *tool.Approval {
	return &tool.Approval{Source: by, Expires: t.expires, Wait: t.wait}
}

// Waits are the longest times for which a pack holds something for a person.
type Waits struct{ Call, Proposal time.Duration }

func (w *Waits) add(wait time.Duration, coversProposals bool) {
	w.Call = max(w.Call, wait)
	if coversProposals {
		w.Proposal = max(w.Proposal, wait)
	}
}

// Waits says how long a proxy must let the chain hold a message.
func (c *Chain) Waits() Waits {
	waits := c.approval.waits
	if c.asking == Enforces {
		waits.add(c.approval.defaults.wait, true)
	}
	return waits
}
