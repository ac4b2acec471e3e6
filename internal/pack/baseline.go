package pack

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
)

// layers are the parts of a pack that is under a baseline.
type layers struct {
	baseline *Pack
	written  *Pack // the matching pack, as it was compiled
	own      *Pack // the same or, if that is disabled, one with no rules
	// baselineAlone judges on the routes that only the matching pack passes unread.
	baselineAlone *Pack
}

// LoadBaseline compiles the pack whose rules apply to every request. It also
// returns the files that it refers to, even if it is not valid.
func LoadBaseline(path string) (*Pack, []string, error) {
	if isFolder(path) {
		return nil, nil, fmt.Errorf("the baseline is one pack, and %s is a folder; name its file", path)
	}
	file, err := packfile.Open(path)
	if err != nil {
		return nil, nil, err
	}
	if file.Root == nil {
		return nil, nil, &LoadError{describe(file.Problems)}
	}
	if match := file.Root.Child("match"); match != nil {
		file.Errorf(match.Key.Position, "a baseline applies to every request; remove match, or load this pack with --pack")
	}
	baseline := compileAs(file, rules.BaselineLayer)
	baseline.warnings = file.Problems
	if file.HasErrors() {
		return nil, file.Sources[1:], &LoadError{describe(file.Problems)}
	}
	return baseline, file.Sources[1:], nil
}

// Under returns a pack that applies a baseline's rules, and then those of p.
// Any earlier baseline is left out. baseline may be nil.
func (p *Pack) Under(baseline *Pack) (*Pack, error) {
	if baseline != nil && baseline.name == p.name && baseline.digest != p.Written().digest {
		message := fmt.Sprintf("the baseline is also named %q, so findings could not show which one objects; give one another pack.name", p.name)
		return nil, &LoadError{describe([]packfile.Problem{{Position: p.position, Message: message}})}
	}
	return p.forceUnder(baseline), nil
}

// forceUnder is [Pack.Under] without the check of names, so that a new baseline also covers
// a pack in force that has its name. The two share no state; only their findings look alike.
func (p *Pack) forceUnder(baseline *Pack) *Pack {
	written := p.Written()
	if baseline == nil || !baseline.enabled {
		return written
	}
	idle := written.withoutRules()
	parts := &layers{baseline: baseline, written: written, own: written}
	if !written.enabled {
		parts.own = idle
	}
	parts.baselineAlone = (&layers{baseline: baseline, written: written, own: idle}).join()
	return parts.join()
}

// withoutRules returns a pack that matches and routes as p does, and objects to nothing.
func (p *Pack) withoutRules() *Pack {
	idle := *p
	idle.enabled = true
	idle.shadow = true
	idle.callers = newCallers(nil, identitySettings{})
	idle.chain = rules.NewChain()
	idle.unsetSecrets = nil
	return &idle
}

// join makes the pack that the engine applies. How a refusal is worded is left to the matching pack.
func (l *layers) join() *Pack {
	baseline := l.baseline
	chains := &rules.Layers{Baseline: baseline.chain, Own: l.own.chain, BaselineName: baseline.name, AnonymousState: baseline.callers.anonymousState}
	p := *l.own
	p.layers = l
	p.chain = chains.Chain()
	p.digest = joinDigests(baseline.digest, p.digest)
	p.shadow = p.shadow && baseline.shadow
	p.denyStatus = cmp.Or(p.denyStatus, baseline.denyStatus)
	p.onBlockedProposal = cmp.Or(p.onBlockedProposal, baseline.onBlockedProposal)
	p.callers.required = p.callers.required || baseline.callers.required
	p.unsetSecrets = slices.Concat(baseline.unsetSecrets, p.unsetSecrets)
	p.warnings = slices.Concat(p.warnings, l.routeWarnings())
	if !baseline.shadow {
		p.callers.signInIssuer = cmp.Or(baseline.callers.signInIssuer, p.callers.signInIssuer)
	}
	return &p
}

// joinDigests returns a digest of two, in the form of either.
func joinDigests(first, second string) string {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(first+second)))
	kept := max(0, len(first)-len(sum))
	return first[:kept] + sum[:len(first)-kept]
}

// Baseline returns the pack that p is under, or nil.
func (p *Pack) Baseline() *Pack {
	if p.layers == nil {
		return nil
	}
	return p.layers.baseline
}

// Written returns p as it was compiled, without a baseline.
func (p *Pack) Written() *Pack {
	if p.layers == nil {
		return p
	}
	return p.layers.written
}

// Own returns what p adds to its baseline. Unlike [Pack.Written], that has no rules if p is disabled.
func (p *Pack) Own() *Pack {
	if p.layers == nil {
		return p
	}
	return p.layers.own
}

// Layer returns p with only one layer's rules. It keeps p's name.
func (p *Pack) Layer(layer rules.Layer) *Pack {
	switch {
	case p.layers == nil, layer == rules.BothLayers:
		return p
	case layer == rules.OwnLayer:
		return p.layers.written
	default:
		return cmp.Or(p.layers.baselineAlone, p)
	}
}
