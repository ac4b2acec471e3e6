package engine

import (
	"context"
	"errors"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A BaselineExchange is what an [Exchange] also needs under a baseline.
type BaselineExchange struct {
	// The caller, as the baseline knows it.
	Caller string                     `json:"caller,omitempty"`
	Scopes []string                   `json:"scopes,omitempty"`
	Groups []string                   `json:"groups,omitempty"`
	Claims map[string]strictjson.Tree `json:"claims,omitempty"`

	// Judges is set if only one layer reads the route, and Redacts if only one redacts the result.
	Judges  rules.Layer `json:"judges,omitempty"`
	Redacts rules.Layer `json:"redacts,omitempty"`
}

// IsZero reports whether a ticket can leave it out.
func (b *BaselineExchange) IsZero() bool {
	return b.Caller == "" && len(b.Scopes)+len(b.Groups)+len(b.Claims) == 0 && b.Judges == "" && b.Redacts == ""
}

func (b *BaselineExchange) setCaller(caller tool.Caller, withClaims bool) {
	b.Caller = caller.ID
	b.Scopes = caller.Scopes
	b.Groups = caller.Groups
	if withClaims {
		b.Claims = caller.Claims
	}
}

// caller returns nil for one that the baseline knows nothing of.
func (b *BaselineExchange) caller() *tool.Caller {
	if b.Caller == "" && len(b.Scopes) == 0 {
		return nil
	}
	return &tool.Caller{ID: b.Caller, Scopes: b.Scopes, Groups: b.Groups, Claims: b.Claims}
}

// A layerError is one layer's refusal of a caller.
type layerError struct {
	error
	pack *pack.Pack
}

func (e *layerError) Unwrap() error { return e.error }

// onlyReports reports whether an error comes from a layer in shadow.
func onlyReports(err error) bool {
	refusal, isLayers := errors.AsType[*layerError](err)
	return isLayers && refusal.pack.Shadow()
}

// identifyLayers has each layer find the caller by its own settings, so that
// the matching pack's issuer, peers and grants mean nothing to the baseline.
func identifyLayers(p *pack.Pack, find func(*pack.Pack) (tool.Caller, error)) (tool.Caller, error) {
	baseline, baselineErr := find(p.Baseline())
	own, ownErr := find(p.Own())
	caller := p.JoinCallers(baseline, own)
	if errors.Is(ownErr, errNoIdentity) && caller.ID != "" {
		ownErr = nil
	}
	switch {
	case baselineErr != nil && (ownErr == nil || !p.Baseline().Shadow()):
		return caller, &layerError{error: baselineErr, pack: p.Baseline()}
	case ownErr != nil:
		return caller, &layerError{error: ownErr, pack: p.Own()}
	}
	return caller, nil
}

// namePack labels with the matching pack each policy's finding that the baseline has not labelled. p may be nil.
func namePack(p *pack.Pack, findings []decision.Finding) {
	if p == nil || p.Baseline() == nil {
		return
	}
	for i := range findings {
		if findings[i].Pack == "" && findings[i].Policy != "" {
			findings[i].Pack = p.Label()
		}
	}
}

// editByLayers makes the baseline's edits, and then the matching pack's. The
// baseline judges the request before those as well as after, so that they
// can neither hide something from it nor bring something past it.
func editByLayers(ctx context.Context, s *subject, j *judgement, layers *rules.Layers) []decision.Edit {
	caller := s.input.Caller
	s.input.Caller = tool.BaselineCaller(&caller)
	editRequest(ctx, s, j, layers.Baseline)
	redactions := redactRequest(ctx, s, j, layers.Baseline)
	s.input.Caller = caller
	s.input.BaselineSearched = s.input.Searched
	s.input.Searched = false

	before := s.input
	editRequest(ctx, s, j, layers.Own)
	redactions = append(redactions, redactRequest(ctx, s, j, layers.Own)...)
	isChanged := len(before.Tools) != len(s.input.Tools) || before.Body.Raw != s.input.Body.Raw
	if !isChanged || !j.passes() {
		return redactions
	}
	outcome, err := layers.RunBaseline(ctx, &before)
	if tool.Deciding(outcome.Findings) != nil {
		j.Merge(&outcome)
	} else if err != nil {
		j.refuse(errOutOfTime)
	}
	return redactions
}
