package policy

import "toolgate.example/toolgate/internal/pack"

// A Pack is a compiled set of policies. It never changes.
type Pack pack.Pack

// A LoadError says that packs were read, and are not valid. Its Problems are
// all the errors and warnings, as "file:line:col: message".
type LoadError = pack.LoadError

// Load compiles the packs at the paths, each a YAML or JSON file or a folder
// of them. Where any is not valid, the error is a [*LoadError].
func Load(paths ...string) ([]*Pack, error) {
	packs, err := pack.Load(paths...)
	return outerPacks(packs), err
}

// Name is pack.name or, without one, the file's name less its extension.
func (p *Pack) Name() string { return p.inner().Name() }

// Warnings lists what is legal but probably wrong, as "file:line:col: message".
func (p *Pack) Warnings() []string { return p.inner().Warnings() }

// Ready fails if a secret that the pack names is not in the environment. The
// rules that need it then block, so a server should not start.
func (p *Pack) Ready() error { return p.inner().Ready() }

// A Source is the files and folders from which a server loads its packs, again
// and again. It is for one goroutine at a time.
type Source struct {
	Paths []string
	// Baseline, if set, is the file of the pack whose rules apply to every
	// request, before the matching pack's. No other pack can weaken it.
	Baseline string

	source pack.Source
}

// Load is [Load] for the Paths. The new packs share the keys that those in force
// have fetched, so that a reload does not depend on an issuer being up.
func (s *Source) Load(inForce []*Pack) ([]*Pack, error) {
	s.source.Paths = s.Paths
	s.source.Baseline = s.Baseline
	packs, err := s.source.Load(innerPacks(inForce))
	return outerPacks(packs), err
}

// Files lists what to watch: the packs that are there now, and all that the last
// load referred to. Some may be missing.
func (s *Source) Files() []string {
	s.source.Paths = s.Paths
	s.source.Baseline = s.Baseline
	return s.source.Files()
}

func (p *Pack) inner() *pack.Pack { return (*pack.Pack)(p) }

func innerPacks(packs []*Pack) (inner []*pack.Pack) {
	for _, p := range packs {
		inner = append(inner, p.inner())
	}
	return inner
}

func outerPacks(packs []*pack.Pack) (outer []*Pack) {
	for _, p := range packs {
		outer = append(outer, (*Pack)(p))
	}
	return outer
}
