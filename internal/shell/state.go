package shell

import (
	"path"
	"slices"
	"strings"
)

// variable is a shell variable. A name that no variable could have holds other
// state in the same way: see the constants below.
type variable struct {
	name     string
	values   []Word // none if unset, several for an array
	exported bool
}

const (
	parameters     = "@"
	folderStack    = "pushd stack"
	functionPrefix = "function " // the name's value says which definition holds
	savedPrefix    = "saved "    // what a local variable hides
)

// state is one way that the shell could be. It never changes.
type state struct {
	vars []*variable // by name
	env  []Assignment
	dir  string
	// blind says that the text may have set variables that are not in vars.
	blind bool

	list [1]*state // room for alone
}

// alone is the list of just s. Every command needs several, so it allocates nothing.
func (s *state) alone() states {
	s.list[0] = s
	return s.list[:]
}

func startState() *state {
	return &state{dir: Start}
}

func (s *state) search(name string) (int, bool) {
	return slices.BinarySearchFunc(s.vars, name, func(v *variable, name string) int {
		return strings.Compare(v.name, name)
	})
}

func (s *state) find(name string) *variable {
	if i, found := s.search(name); found {
		return s.vars[i]
	}
	return nil
}

// with replaces the variable of that name. A nil one leaves it to the environment.
func (s *state) with(name string, v *variable) *state {
	i, found := s.search(name)
	if !found && v == nil {
		return s
	}
	next := *s
	after := s.vars[i:]
	if found {
		after = after[1:]
	}
	if v == nil {
		next.vars = slices.Concat(s.vars[:i], after)
	} else {
		next.vars = slices.Concat(s.vars[:i], []*variable{v}, after)
	}
	if (found && s.vars[i].exported) || (v != nil && v.exported) {
		next.listEnv()
	}
	return &next
}

func (s *state) withValues(name string, values ...Word) *state {
	return s.with(name, &variable{name: name, values: values})
}

func (s *state) listEnv() {
	s.env = nil
	for _, v := range s.vars {
		if v.exported && len(v.values) > 0 {
			s.env = append(s.env, Assignment{Name: v.name, Value: v.values[0]})
		}
	}
	s.env = slices.Clip(s.env)
}

func (v *variable) unknown() *variable {
	return &variable{name: v.name, values: []Word{unknownWords}, exported: v.exported}
}

// forget is s after any assignments at all.
func (s *state) forget() *state {
	next := &state{dir: s.dir, blind: true}
	for _, v := range s.vars {
		if !strings.HasPrefix(v.name, functionPrefix) {
			v = v.unknown()
		}
		next.vars = append(next.vars, v)
	}
	next.listEnv()
	return next
}

// child is the state in which a new shell starts.
func (s *state) child() *state {
	next := &state{dir: s.dir, env: s.env, blind: s.blind}
	for _, v := range s.vars {
		switch {
		case v.name == "IFS", v.name == "0", v.name == "PWD":
		case v.exported:
			next.vars = append(next.vars, v)
		default: // it may be exported in a way that is not followed
			next.vars = append(next.vars, v.unknown())
		}
	}
	return next
}

// in is s in another folder.
func (s *state) in(folder Word) *state {
	next := *s
	next.dir = resolve(s.dir, folder.Text)
	return &next
}

// resolve is the clean path of a folder. A mark at its start is never removed
// by a "..", since it stands for many segments.
func resolve(base, folder string) string {
	for _, mark := range []string{Unknown, Home, Start} {
		if strings.HasPrefix(folder, mark) {
			root, rest, _ := strings.Cut(folder, "/")
			return strings.TrimSuffix(root+"/"+path.Clean("./"+rest), "/.")
		}
	}
	if path.IsAbs(folder) {
		return path.Clean(folder)
	}
	return resolve("", base+"/"+folder)
}

func sameVariable(a, b *variable) bool {
	if a == b {
		return true
	}
	return a.name == b.name && a.exported == b.exported && slices.EqualFunc(a.values, b.values, func(a, b Word) bool {
		return a.Text == b.Text && a.Glob == b.Glob && a.Splits == b.Splits && (len(a.From) > 0) == (len(b.From) > 0)
	})
}

func (s *state) equal(other *state) bool {
	return s == other || (s.dir == other.dir && s.blind == other.blind && slices.EqualFunc(s.vars, other.vars, sameVariable))
}

// merge is a state that stands for both.
func (s *state) merge(other *state) *state {
	next := &state{dir: s.dir, blind: s.blind || other.blind}
	if s.dir != other.dir {
		next.dir = Unknown
	}
	for _, v := range s.vars {
		if twin := other.find(v.name); twin == nil || !sameVariable(v, twin) {
			v = v.unknown()
		}
		next.vars = append(next.vars, v)
	}
	for _, v := range other.vars {
		if s.find(v.name) == nil {
			next.vars = append(next.vars, v.unknown())
		}
	}
	slices.SortFunc(next.vars, func(a, b *variable) int { return strings.Compare(a.name, b.name) })
	next.listEnv()
	return next
}
