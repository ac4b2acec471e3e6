package pack

import (
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Choose returns the pack for a request: the named one, or the most specific.
// anyHost says that the proxy sends every host to the same upstream.
func (s *Set) Choose(name string, t *Target, anyHost bool) (*Pack, error) {
	if name != "" {
		if named := s.Named(name); named != nil {
			return named, nil
		}
		return nil, tool.Errorf(decision.NoPack, "the pack %.80q is asked for, and is not loaded; check the `pack` context extension or parameter", name)
	}
	if len(s.matching) == 1 {
		return chooseAmong(s.matching, t, anyHost, false)
	}
	candidates := s.candidates(make([]*Pack, 0, usualCandidates), t, anyHost || t.malformedHost)
	return chooseAmong(candidates, t, anyHost, true)
}

// chooseAmong tries each of packs. hasSeveral says whether the whole set has more than one.
func chooseAmong(packs []*Pack, t *Target, anyHost, hasSeveral bool) (*Pack, error) {
	if err := checkHostMayChoose(packs, t, anyHost); err != nil {
		return nil, err
	}
	best, tie := mostSpecific(packs, t, (*match).literalFit)
	if tie == nil && (hasSeveral || t.Respelled) {
		// A respelled path must not lead to a laxer pack than its handler's.
		lenient, _ := mostSpecific(packs, t, (*match).lenientFit)
		if lenient == nil {
			best = nil
		} else if best != nil && lenient != best {
			tie = lenient
		}
	}
	switch {
	case best == nil:
		return nil, tool.Errorf(decision.NoPack, "no pack matches this host and path; add them to a pack's `match`")
	case tie != nil:
		return nil, tool.Errorf(decision.NoPack, "this request could belong to pack %q or to pack %q; "+
			"make one match more specific, or spell the path as `match` does", best.name, tie.name)
	}
	return best, nil
}

// checkHostMayChoose refuses to choose between packs by a host that says
// nothing of where the request goes, since a client writes it.
func checkHostMayChoose(packs []*Pack, t *Target, anyHost bool) error {
	if len(packs) == 1 || (!anyHost && !t.malformedHost) {
		return nil
	}
	var first *Pack
	for _, p := range packs {
		switch {
		case p.match.literalFit(t) < 0 && p.match.lenientFit(t) < 0:
		case first == nil:
			first = p
		case first.match.hasHostsOf(&p.match):
		case anyHost:
			return tool.Errorf(decision.NoPack, "the packs %q and %q differ by host, and the proxy's route takes every host, so a client could choose its pack; "+
				"name the pack on the route, or give the route its own hosts and remove its `hosts: any`", first.name, p.name)
		default:
			return tool.Errorf(decision.NoPack, "the packs differ by host, and servers read this Host in different ways; send a plain name, with or without a port")
		}
	}
	return nil
}

// mostSpecific goes by the host first, and then by the path.
func mostSpecific(packs []*Pack, t *Target, pathFit func(*match, *Target) int) (best, tie *Pack) {
	bestScore := int64(-1)
	for _, p := range packs {
		host := p.match.hostFit(t)
		path := pathFit(&p.match, t)
		if host < 0 || path < 0 {
			continue
		}
		score := int64(host)<<32 | int64(path)
		if score > bestScore {
			best = p
			tie = nil
			bestScore = score
		} else if score == bestScore {
			tie = p
		}
	}
	return best, tie
}
