package pack

import (
	"fmt"
	"slices"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/strictjson"
)

// A Set is the packs that are in force together, indexed so that finding one
// costs no more among hundreds than among a few. It never changes.
type Set struct {
	all     []*Pack
	byName  map[string]*Pack
	maySkip bool

	matching             []*Pack // those that a host and a path can choose; the indexes count in it
	hosts, paths, folded glob.Index
}

// NewSet indexes packs. It fails if two have one name.
func NewSet(packs []*Pack) (*Set, error) {
	s := &Set{all: slices.Clone(packs), byName: make(map[string]*Pack, len(packs))}
	for _, p := range packs {
		if s.byName[p.name] != nil {
			return nil, fmt.Errorf("two packs are named %q; rename one", p.name)
		}
		s.byName[p.name] = p
		s.maySkip = s.maySkip || p.HasRoutes() || !p.Enabled()
		if p.byNameOnly {
			continue
		}
		number := len(s.matching)
		s.matching = append(s.matching, p)
		addPatterns(&s.hosts, p.match.hosts, number)
		addPatterns(&s.paths, p.match.paths, number)
		addPatterns(&s.folded, p.match.folded, number)
	}
	return s, nil
}

var anything = glob.New("*")

func addPatterns(index *glob.Index, patterns []glob.Pattern, number int) {
	if len(patterns) == 0 {
		index.Add(anything, number)
	}
	for _, pattern := range patterns {
		index.Add(pattern, number)
	}
}

// All lists the packs. The caller must not change the list.
func (s *Set) All() []*Pack { return s.all }

// Named returns the pack that has a name, or nil.
func (s *Set) Named(name string) *Pack { return s.byName[name] }

// MaySkip reports whether any pack can let a request pass unread.
func (s *Set) MaySkip() bool { return s.maySkip }

// usualCandidates sizes the lists of one choice, so that they stay on the stack.
const usualCandidates = 8

// candidates appends, in the set's order, at least the packs that fit a target.
func (s *Set) candidates(packs []*Pack, t *Target, ignoreHost bool) []*Pack {
	normal := strictjson.Fold(t.Normal)
	byPath := s.paths.Find(make([][]int, 0, usualCandidates), t.Literal)
	byPath = s.folded.Find(byPath, normal, normal+"/")
	byHost := byPath
	if !ignoreHost {
		byHost = s.findHost(make([][]int, 0, usualCandidates), t)
	}
	few := byPath
	many := byHost
	if total(many) < total(few) {
		few, many = many, few
	}
	numbers := make([]int, 0, usualCandidates)
	for _, list := range few {
		for _, number := range list {
			if isInAny(many, number) {
				numbers = append(numbers, number)
			}
		}
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		packs = append(packs, s.matching[number])
	}
	return packs
}

// findHost looks up the spellings that [match.hostFit] tries.
func (s *Set) findHost(lists [][]int, t *Target) [][]int {
	if t.port == "" {
		return s.hosts.Find(lists, t.Hostname, t.host, t.host+":80", t.host+":443")
	}
	return s.hosts.Find(lists, t.Hostname, t.host+":"+t.port)
}

func total(lists [][]int) (count int) {
	for _, list := range lists {
		count += len(list)
	}
	return count
}

func isInAny(lists [][]int, number int) bool {
	for _, list := range lists {
		if _, found := slices.BinarySearch(list, number); found {
			return true
		}
	}
	return false
}
