package pack

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
)

// A LoadError says that packs were read, and are not valid.
type LoadError struct {
	// Problems are all the errors and warnings, as "file:line:col: message".
	Problems []string
}

func (e *LoadError) Error() string { return strings.Join(e.Problems, "\n") }

// Load compiles the packs at the paths, each a YAML or JSON file, a folder of
// them, or preset:NAME. Where any is not valid, the error is a [*LoadError].
func Load(paths ...string) ([]*Pack, error) { return (&Source{Paths: paths}).Load(nil) }

// Load is [Load] for the Paths, under the Baseline. The new packs share the keys that
// those in force have fetched, so that a reload does not depend on an issuer being up.
func (s *Source) Load(inForce []*Pack) ([]*Pack, error) {
	s.compiled = nil // sharing keys changes a pack, so none may be one that is in force
	update := s.Reload(nil, Limits{})
	unloaded := s.Unloaded()
	if len(update.Failures) > 0 {
		return nil, update.err(unloaded)
	}
	if update.Baseline != nil {
		shareKeys(update.Baseline, inForce)
	}
	for _, p := range update.Packs {
		shareKeys(p.Written(), inForce)
	}
	first := *update.Packs[0]
	first.warnings = slices.Concat(first.warnings, update.warnings, unloaded)
	update.Packs[0] = &first
	return update.Packs, nil
}

// err joins the failures of a first load, with every warning among the errors.
func (u *Update) err(unloaded []packfile.Problem) error {
	var lines []string
	for _, failure := range u.Failures {
		invalid, isInvalid := errors.AsType[*LoadError](failure.Err)
		if !isInvalid {
			return errors.Join(failure.Err, loadError(unloaded))
		}
		lines = append(lines, invalid.Problems...)
	}
	warnings := slices.Concat(u.warnings, unloaded)
	for _, p := range u.Packs {
		warnings = append(warnings, p.warnings...)
	}
	return &LoadError{append(lines, describe(warnings)...)}
}

// loadError returns nil if there are no problems.
func loadError(problems []packfile.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return &LoadError{describe(problems)}
}

func shareKeys(p *Pack, inForce []*Pack) {
	for _, old := range inForce {
		p.callers.ShareKeys(old.Written().callers.Identifier)
		if baseline := old.Baseline(); baseline != nil {
			p.callers.ShareKeys(baseline.callers.Identifier)
		}
	}
}

func describe(problems []packfile.Problem) []string {
	problems = slices.Clone(problems)
	slices.SortStableFunc(problems, func(a, b packfile.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = problem.String()
	}
	return slices.Compact(lines)
}
