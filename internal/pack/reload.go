package pack

import (
	"fmt"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/preset"
)

// Limits are what a server asks of a pack, beyond being valid.
type Limits struct {
	// AnyHost says that the proxy does not route by host. See [CheckAnyHost].
	AnyHost bool
	// Admit, if set, may refuse a new or changed pack, or baseline.
	Admit func(*Pack) error
	// AtRest, if set, says whether a file that was just read can be taken as
	// whole. Until it and all that it refers to can, it counts as unchanged.
	AtRest func(path string) bool
}

func (l Limits) areAtRest(path string, references []string) bool {
	isMoving := func(path string) bool { return !preset.Is(path) && !l.AtRest(path) }
	return l.AtRest == nil || (!isMoving(path) && !slices.ContainsFunc(references, isMoving))
}

func (l Limits) admit(p *Pack) error {
	if l.Admit == nil {
		return nil
	}
	return l.Admit(p)
}

// An Update is what should be in force, given the files and what is in force now.
type Update struct {
	Packs    []*Pack // a pack that has not changed is the same value
	Baseline *Pack
	Failures []Failure
	// Held are the packs that will be removed once every file loads.
	Held []*Pack

	warnings []packfile.Problem // those that belong to no one pack
}

// A Failure is a file or a folder that did not load.
type Failure struct {
	Path string
	Err  error
	Kept *Pack // the last good version, or nil
}

// Warnings lists those of all the packs, as "file:line:col: message".
func (u *Update) Warnings() []string {
	warnings := slices.Clone(u.warnings)
	if u.Baseline != nil {
		warnings = append(warnings, u.Baseline.warnings...)
	}
	for _, p := range u.Packs {
		warnings = append(warnings, p.warnings...)
	}
	return describe(warnings)
}

// Reload works out what follows the packs in force, and changes none of them. A
// file that fails keeps its last good version. While any fails or is being
// written, no pack is removed: that file may be the pack under a new name.
func (s *Source) Reload(inForce []*Pack, limits Limits) *Update {
	update := &Update{}
	s.referenced = nil
	s.reloadBaseline(update, inForce, limits)

	m := newMerge(inForce, limits.AnyHost)
	files, isMoving := s.read(inForce, m.byPath, limits)
	if len(files) == 0 && !isMoving {
		paths := strings.Join(s.Paths, ", ")
		err := fmt.Errorf("there is no pack in %s; a pack is a .yaml, .yml or .json file", paths)
		update.Failures = append(update.Failures, Failure{Path: paths, Err: err})
	}
	m.failing = len(update.Failures) > 0 || isMoving
	m.add(files, func(p *Pack) error {
		if _, err := p.Under(update.Baseline); err != nil {
			return err
		}
		return limits.admit(p)
	})
	packs := m.resolve()
	update.Held = m.held
	update.warnings = shareCatchAll(packs, inForce)
	for _, slot := range m.slots {
		if slot.err != nil {
			update.Failures = append(update.Failures, Failure{slot.path, slot.err, slot.old})
		}
	}
	update.compose(packs, inForce)
	return update
}

func (s *Source) reloadBaseline(update *Update, inForce []*Pack, limits Limits) {
	if s.Baseline == "" {
		return
	}
	var old *Pack
	if len(inForce) > 0 {
		old = inForce[0].Baseline()
	}
	update.Baseline = old
	baseline, references, err := LoadBaseline(s.Baseline)
	s.referenced = append(s.referenced, references...)
	if !limits.areAtRest(s.Baseline, references) {
		baseline = old
		err = s.baselineErr
	} else if err == nil {
		err = limits.admit(baseline)
	}
	s.baselineErr = err
	if old != nil && (err != nil || baseline == old) {
		s.referenced = append(s.referenced, old.references...)
	}
	switch {
	case err != nil:
		update.Failures = append(update.Failures, Failure{s.Baseline, err, old})
	case old == nil || old.digest != baseline.digest:
		baseline.references = references
		shareKeys(baseline, inForce)
		update.Baseline = baseline
	}
}

// compose puts every pack under the baseline, whatever else is wrong with it.
func (u *Update) compose(packs, inForce []*Pack) {
	composed := make(map[*Pack]*Pack, len(inForce))
	for _, old := range inForce {
		if old.Baseline() == u.Baseline {
			composed[old.Written()] = old
		}
	}
	for _, p := range packs {
		whole := composed[p]
		if whole == nil {
			whole = p.forceUnder(u.Baseline)
		}
		u.Packs = append(u.Packs, whole)
	}
}
