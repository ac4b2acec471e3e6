package server

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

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
	// AnyHost says that the proxy does not route by host.
	AnyHost bool
	// AtRest, if set, is [Watch.AtRest].
	AtRest func(path string) bool
	// Applied is called when new packs are in force.
	Applied func()

	// These are the notices that stand, so that each is given once.
	failures, held, warnings, unloaded notices
	searched                           time.Time // for packs in subfolders
}

type notices map[string]bool

// replace sets the notices that stand, and returns those that are new.
func (n *notices) replace(texts []string) (fresh []string) {
	standing := make(notices, len(texts))
	for _, text := range texts {
		if !(*n)[text] && !standing[text] {
			fresh = append(fresh, text)
		}
		standing[text] = true
	}
	*n = standing
	return fresh
}

// LoadReady loads packs, and fails also if one names a secret that is unset.
func LoadReady(source *pack.Source) ([]*pack.Pack, error) {
	packs, err := source.Load(nil)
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

// Begin takes the warnings of the packs in force as given.
func (r *Reloader) Begin() {
	packs := r.Engine.Packs()
	r.warnings.replace((&pack.Update{Packs: packs, Baseline: packs[0].Baseline()}).Warnings())
	r.unloaded = maps.Clone(r.warnings)
}

// Load is for [Watch]: it reads the files, and returns the step that puts them in force.
func (r *Reloader) Load() (apply func() bool) {
	var storeErr error
	admit := func(p *pack.Pack) error {
		if err := p.Ready(); err != nil || !p.KeepsState() {
			return err
		}
		if storeErr == nil {
			storeErr = r.Engine.OpenStore()
		}
		return storeErr
	}
	update := r.Source.Reload(r.Engine.Packs(), pack.Limits{AnyHost: r.AnyHost, Admit: admit, AtRest: r.AtRest})
	return func() bool {
		// A store may come up while the files stay as they are.
		return r.apply(update) && storeErr == nil
	}
}

// apply returns false if it is worth trying again with the same files.
func (r *Reloader) apply(update *pack.Update) bool {
	changes := describeChanges(r.Engine.Packs(), update)
	if err := r.Engine.Reload(update.Packs); err != nil {
		r.reportFailures(&pack.Update{Failures: []pack.Failure{{Path: strings.Join(r.Source.Paths, ", "), Err: err}}})
		return false
	}
	isMended := len(r.failures) > 0 && len(update.Failures) == 0
	if isMended {
		changes = append(changes, "every file loads again")
	}
	if len(changes) > 0 {
		r.Metrics.Reloaded()
		r.Applied()
	}
	r.reportFailures(update)
	r.say(r.warnings.replace(update.Warnings()))
	if len(changes) > 0 {
		fmt.Fprintln(r.Notices, "toolgate: reloaded", strings.Join(changes, "; "))
	}
	return true
}

func (r *Reloader) reportFailures(update *pack.Update) {
	broken := map[string]string{}
	var failures, held []string
	for _, failure := range update.Failures {
		outcome := "the packs in force stay"
		broken[failure.Path] = ""
		if failure.Kept != nil {
			outcome = describePack(failure.Kept) + " stays in force"
			broken[failure.Path] = failure.Kept.Label()
		}
		failures = append(failures, fmt.Sprintf("toolgate: the reload failed for %s, and %s:\n%v", failure.Path, outcome, failure.Err))
	}
	for _, p := range update.Held {
		held = append(held, fmt.Sprintf("toolgate: %s stays in force until every file loads", describePack(p)))
	}
	fresh := r.failures.replace(failures)
	r.Metrics.SetBrokenFiles(broken, len(fresh) > 0)
	r.say(fresh)
	r.say(r.held.replace(held))
}

// WarnOfSubfolders is for [Watch]. It looks at most once a second.
func (r *Reloader) WarnOfSubfolders() {
	if time.Since(r.searched) < time.Second {
		return
	}
	r.searched = time.Now()
	var warnings []string
	for _, problem := range r.Source.Unloaded() {
		warnings = append(warnings, problem.String())
	}
	r.say(r.unloaded.replace(warnings))
}

func (r *Reloader) say(texts []string) {
	for _, text := range texts {
		fmt.Fprintln(r.Notices, text)
	}
}

// describeChanges names the packs that are new or changed, and those that are removed.
func describeChanges(inForce []*pack.Pack, update *pack.Update) (changes []string) {
	before := make(map[string]*pack.Pack, len(inForce))
	for _, p := range inForce {
		before[p.Name()] = p
	}
	if update.Packs[0].Baseline() != inForce[0].Baseline() {
		changes = append(changes, "the baseline "+describePack(update.Baseline))
	}
	for _, p := range update.Packs {
		old := before[p.Name()]
		if old == nil || old.Written().Digest() != p.Written().Digest() {
			changes = append(changes, describePack(p))
		}
		delete(before, p.Name())
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		changes = append(changes, "without "+before[name].Label())
	}
	return changes
}

// describePack gives a pack's name, version and digest.
func describePack(p *pack.Pack) string { return fmt.Sprintf("%s (%s)", p.Label(), p.Digest()) }
