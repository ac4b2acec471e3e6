package server

import (
	"fmt"
	"io"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/sinks"
)

// A Reloader keeps an engine's packs in step with their files.
type Reloader struct {
	Source  *pack.Source
	Engine  *engine.Engine
	Metrics *sinks.Metrics
	Notices io.Writer
	// Check, if set, may refuse packs that have loaded.
	Check func([]*pack.Pack) error
	// Applied is called when new packs are in force.
	Applied func()

	lastFailure string // identifies the failure that stands, so that it is reported once
}

// LoadReady loads packs, and fails also if one names a secret that is unset.
func LoadReady(source *pack.Source, inForce []*pack.Pack) ([]*pack.Pack, error) {
	packs, err := source.Load(inForce)
	if err != nil {
		return nil, err
	}
	for _, p := range packs {
		if err := p.Ready(); err != nil {
			return nil, err
		}
	}
	return packs, nil
}

// Load is for [Watch]: it reads the files, and returns the step that puts them in force.
func (r *Reloader) Load() (apply func() bool) {
	packs, err := LoadReady(r.Source, r.Engine.Packs())
	if err == nil && r.Check != nil {
		err = r.Check(packs)
	}
	return func() bool {
		if err != nil {
			r.fail(err.Error(), err)
			return true
		}
		return r.apply(packs)
	}
}

// apply returns false if it is worth trying again with the same files, as when the store could not be opened.
func (r *Reloader) apply(packs []*pack.Pack) bool {
	content := describePacks(packs)
	isUnchanged := content == describePacks(r.Engine.Packs())
	if isUnchanged && r.lastFailure == "" {
		return true
	}
	if err := r.Engine.Reload(packs); err != nil {
		r.fail(content, err)
		return false
	}
	r.lastFailure = ""
	r.Metrics.Reloaded(nil)
	r.Applied()
	fmt.Fprintln(r.Notices, "toolgate: reloaded", content)
	return true
}

func (r *Reloader) fail(failure string, err error) {
	if failure == r.lastFailure {
		return
	}
	r.lastFailure = failure
	r.Metrics.Reloaded(err)
	fmt.Fprintf(r.Notices, "toolgate: the reload failed, and the last good packs go on serving:\n%v\n", err)
}

// describePacks gives each pack's name, version and digest.
func describePacks(packs []*pack.Pack) string {
	names := make([]string, len(packs))
	for i, p := range packs {
		names[i] = fmt.Sprintf("%s (%s)", p.Label(), p.Digest())
	}
	return strings.Join(names, ", ")
}
