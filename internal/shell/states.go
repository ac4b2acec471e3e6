package shell

import "slices"

// maxStates is how many states are kept apart. More become one, in which
// whatever differs is unknown.
const maxStates = 16

// states is every way that the shell could be at one place in the text.
type states []*state

func (all states) union(more states) states {
	if len(all) == 0 {
		return more
	}
	if len(all) == 1 && len(more) == 1 && all[0] == more[0] {
		return all
	}
	for _, s := range more {
		if !slices.ContainsFunc(all, s.equal) {
			all = append(slices.Clip(all), s)
		}
	}
	if len(all) > maxStates {
		return all.merged()
	}
	return all
}

func (all states) merged() states {
	merged := all[0]
	for _, s := range all[1:] {
		merged = merged.merge(s)
	}
	return states{merged}
}

// or is all, or else the fallback, so that code which seems dead is still read.
func (all states) or(fallback states) states {
	if len(all) == 0 {
		return fallback
	}
	return all
}

// outcome has the states after a command, by its exit status.
type outcome struct {
	ok, failed states
	// stayed has those in which a cd failed. They count only where the text
	// tests for it: otherwise each cd would double the folders.
	stayed states
}

func either(s *state) outcome {
	return eitherOf(s.alone())
}

func eitherOf(all states) outcome {
	return outcome{ok: all, failed: all}
}

func (o outcome) all() states {
	return o.ok.union(o.failed)
}

func (o outcome) notOK() states {
	return o.failed.union(o.stayed)
}

func (o outcome) union(other outcome) outcome {
	return outcome{o.ok.union(other.ok), o.failed.union(other.failed), o.stayed.union(other.stayed)}
}

func (o outcome) each(change func(*state) *state) outcome {
	changed := func(all states) states {
		var next states
		for _, s := range all {
			next = next.union(states{change(s)})
		}
		return next
	}
	if slices.Equal(o.ok, o.failed) {
		all := changed(o.ok)
		return outcome{all, all, changed(o.stayed)}
	}
	return outcome{changed(o.ok), changed(o.failed), changed(o.stayed)}
}
