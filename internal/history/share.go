package history

import "toolgate.example/toolgate/policy/decision"

// A Share is what one call of a row adds to the overview.
type Share struct {
	Tool               string // empty for all of the row's
	Rules, ShadowRules []string
	Counts
}

// IsCall reports whether the row is about calls or proposed calls.
func (r *Row) IsCall() bool {
	return r.Stage == decision.StageCall || r.Stage == decision.StageProposal
}

// CountAsSequel is for a row whose call an earlier row has counted. Only its outcome counts.
func (r *Row) CountAsSequel() {
	share := r.whole()
	share.Calls = 0
	r.Shares = []Share{share}
}

// CountNothing leaves the row out of the overview.
func (r *Row) CountNothing() { r.Shares = []Share{{}} }

func (r *Row) whole() Share {
	return Share{Rules: r.Rules, ShadowRules: r.ShadowRules, Counts: r.counts()}
}

func appendShares(out []byte, shares []Share) []byte {
	out = appendNumbers(out, int64(len(shares)))
	for _, s := range shares {
		out = appendTexts(out, s.Tool, joinNames(s.Rules), joinNames(s.ShadowRules))
		out = appendNumbers(out, s.Calls, s.Refused, s.Pending, s.Shadow)
	}
	return out
}

func (d *decoder) shares() []Share {
	var shares []Share
	for range d.length() {
		shares = append(shares, Share{d.name(), splitNames(d.name()), splitNames(d.name()), Counts{d.number(), d.number(), d.number(), d.number()}})
	}
	return shares
}
