package rules

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An editor asks for changes to a request. The rules then judge what it has become.
type editor func(ctx context.Context, in *tool.Input) []tool.Edit

// HasEdits reports whether the chain may ask for a request to be changed.
func (c *Chain) HasEdits() bool { return len(c.editors) > 0 }

// Edits returns the changes that the chain asks for in a request.
func (c *Chain) Edits(ctx context.Context, in *tool.Input) []tool.Edit {
	var edits []tool.Edit
	for _, edit := range c.editors {
		edits = append(edits, edit(ctx, in)...)
	}
	return edits
}

// addOfferEditor compiles remove_from_offer.
func (l *Loader) addOfferEditor(by source) {
	chain := l.chain
	chain.editors = append(chain.editors, func(ctx context.Context, in *tool.Input) []tool.Edit {
		var edits []tool.Edit
		for i := range in.Tools {
			if cause := chain.objectionTo(ctx, in, i); cause != nil {
				cause.Shadow = cause.Shadow || by.shadow
				edits = append(edits, tool.Edit{Path: in.Tools[i].Path(), Offer: &in.Tools[i], Cause: *cause})
			}
		}
		return edits
	})
}

// objectionTo returns the finding that one offered tool would get for its name
// or its scopes, or nil. One that is enforced comes before one in shadow.
func (c *Chain) objectionTo(ctx context.Context, in *tool.Input, index int) *decision.Finding {
	alone := tool.Input{Stage: in.Stage, Now: in.Now, Caller: in.Caller}
	alone.Tools = in.Tools[index : index+1]
	names := nameCheck{rule: &c.names, in: &alone}
	names.judgeTool(&alone.Tools[0])
	findings := slices.Concat(names.outcome.Findings, c.access.Check(ctx, &alone).Findings)
	c.exceptions.waive(in, findings)
	findings = slices.DeleteFunc(findings, func(f decision.Finding) bool { return isAskedWhenCalled(in, &f) })
	return tool.Cause(findings)
}
