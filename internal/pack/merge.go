package pack

import "toolgate.example/toolgate/internal/packfile"

// A merge decides which changed files take effect beside the packs in force.
// All its packs are as they were written, without a baseline.
type merge struct {
	anyHost bool
	inForce []*Pack
	byPath  map[string]*Pack // of inForce

	slots   []*slot
	failing bool
	held    []*Pack // in force, in no slot, and kept because something fails
}

// A slot is one file.
type slot struct {
	path string
	old  *Pack // in force from this file, or from the one that it was renamed from
	next *Pack // nil if the file is unchanged or has failed
	err  error

	isRenamed bool
}

func newMerge(inForce []*Pack, anyHost bool) *merge {
	m := &merge{anyHost: anyHost, byPath: make(map[string]*Pack, len(inForce))}
	for _, p := range inForce {
		p = p.Written()
		m.inForce = append(m.inForce, p)
		// A renamed pack that is held shares its file with its successor, which comes first.
		if m.byPath[p.path] == nil {
			m.byPath[p.path] = p
		}
	}
	return m
}

// add makes a slot for each file. admit may refuse a pack that has changed.
func (m *merge) add(files []*compiledFile, admit func(*Pack) error) {
	present := make(map[string]bool, len(files))
	for _, file := range files {
		present[file.path] = true
	}
	for _, file := range files {
		s := &slot{path: file.path, old: m.byPath[file.path], err: file.err}
		m.slots = append(m.slots, s)
		isChanged := file.pack != nil && (s.old == nil || s.old.digest != file.pack.digest)
		if isChanged {
			s.err = admit(file.pack)
		}
		if s.err != nil {
			m.failing = true
			continue
		}
		if !isChanged {
			continue
		}
		s.next = file.pack
		if s.old != nil {
			continue
		}
		if namesake := Named(m.inForce, s.next.name); namesake != nil && !present[namesake.path] {
			s.old = namesake
			s.isRenamed = true
		}
	}
}

// resolve refuses changes until none clashes, and returns the packs. A refusal
// brings back an old version, with which another change may clash in turn.
func (m *merge) resolve() []*Pack {
	for {
		staying := m.staying()
		if m.refuseBeside(staying) || m.refuseAmongChanges() {
			continue
		}
		var packs []*Pack
		for _, s := range m.slots {
			if p := s.current(); p != nil {
				packs = append(packs, p)
			}
		}
		return append(packs, m.held...)
	}
}

// current is the pack that the file puts in force, or nil.
func (s *slot) current() *Pack {
	if s.next != nil || s.old == nil || s.isRenamed {
		return s.next
	}
	return s.old.withByNameOnly(false)
}

// staying lists the packs that go on as they are, and finds those that are held.
func (m *merge) staying() (packs []*Pack) {
	names := make(map[string]bool, len(m.slots))
	successors := map[string]*Pack{}
	for _, s := range m.slots {
		p := s.current()
		if p == nil {
			continue
		}
		names[p.name] = true
		successors[s.path] = p
		if s.next == nil {
			packs = append(packs, p)
		}
	}
	m.held = nil
	for _, old := range m.inForce {
		if !m.failing || names[old.name] {
			continue
		}
		// A pack that was renamed in its file hands its requests over, and still answers to its name.
		successor := successors[old.path]
		if successor != nil && successor.match.claim.sharedHost(&old.match.claim) != "" {
			old = old.withByNameOnly(true)
		}
		m.held = append(m.held, old)
	}
	return append(packs, m.held...)
}

// refuseBeside refuses the changes that clash with a pack that stays, and reports whether there were any.
func (m *merge) refuseBeside(staying []*Pack) (refused bool) {
	for _, s := range m.slots {
		for i := 0; s.next != nil && i < len(staying); i++ {
			if reason := s.next.clash(staying[i], m.anyHost); reason != "" {
				m.refuse(s, reason)
				refused = true
			}
		}
	}
	return refused
}

// refuseAmongChanges settles clashes between changed files. One that takes what
// another had is refused first. Of two with equal right, both are.
func (m *merge) refuseAmongChanges() bool {
	var changed []*slot
	for _, s := range m.slots {
		if s.next != nil {
			changed = append(changed, s)
		}
	}
	takers := map[*slot]string{}
	rivals := map[*slot]string{}
	for i, s := range changed {
		for _, other := range changed[:i] {
			reason := s.next.clash(other.next, m.anyHost)
			if reason == "" {
				continue
			}
			rivals[s] = reason
			rivals[other] = other.next.clash(s.next, m.anyHost)
			if m.takesFrom(s, other) {
				takers[s] = rivals[s]
			}
			if m.takesFrom(other, s) {
				takers[other] = rivals[other]
			}
		}
	}
	refused := takers
	if len(takers) == 0 {
		refused = rivals
	}
	for s, reason := range refused {
		m.refuse(s, reason)
	}
	return len(refused) > 0
}

func (m *merge) takesFrom(s, other *slot) bool {
	return other.old != nil && s.next.clash(other.old, m.anyHost) != ""
}

func (m *merge) refuse(s *slot, reason string) {
	problems := []packfile.Problem{{Position: s.next.position, Message: reason}}
	s.err = loadError(append(problems, s.next.warnings...))
	s.next = nil
	m.failing = true
}
