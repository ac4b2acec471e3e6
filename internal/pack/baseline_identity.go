package pack

import "toolgate.example/toolgate/internal/tool"

// JoinCallers makes one caller of what the baseline and the matching pack have
// each found. A pack that names neither an issuer nor peers takes the
// baseline's caller, with its own grants added. Nothing goes the other way.
func (p *Pack) JoinCallers(baseline, own tool.Caller) tool.Caller {
	if own.ID == "" && baseline.ID != "" && !p.callers.hasSources {
		own = p.callers.Grant(baseline)
	}
	if baseline.ID != "" || len(baseline.Scopes) > 0 {
		return tool.WithBaseline(own, &baseline)
	}
	return own
}

// VerifiesTokens reports whether the pack or its baseline has an issuer.
func (p *Pack) VerifiesTokens() bool {
	return p.callers.VerifiesTokens() || (p.layers != nil && p.layers.baseline.VerifiesTokens())
}
