package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/policy/decision"
)

// A summary lists so many kinds of stop, each cut to so many characters. The log has the rest.
const (
	maxListedStops = 20
	maxStopLength  = 300
)

// A runSummary is what run prints at its end.
type runSummary struct {
	mu       sync.Mutex
	Requests int
	Stopped  int
	Listed   []listedStop
	// Withheld counts the distinct values that were kept from the model.
	Withheld int

	fingerprints map[uint64]bool
}

type listedStop struct {
	Text  string
	Times int
}

func (s *runSummary) countRequest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Requests++
}

// countWithheld counts a value once, though every later request holds it again.
func (s *runSummary) countWithheld(fingerprints []uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fingerprints == nil {
		s.fingerprints = map[uint64]bool{}
	}
	for _, fingerprint := range fingerprints {
		if !s.fingerprints[fingerprint] {
			s.fingerprints[fingerprint] = true
			s.Withheld++
		}
	}
}

// record is an audit sink.
func (s *runSummary) record(event *audit.Event) {
	s.countWithheld(event.Withheld)
	isStop := event.Verdict == decision.Block || event.Verdict == decision.Pending
	if !isStop || event.Action != nil {
		return
	}
	at := slices.IndexFunc(event.Findings, func(f decision.Finding) bool {
		return f.Code == event.Code && !f.Shadow && f.Waived == nil
	})
	if at < 0 {
		s.addStop(fmt.Sprintf("%s: %s", event.Path, event.Code))
		return
	}
	finding := event.Findings[at]
	text := fmt.Sprintf("%.80s: %s: %.*s", cmp.Or(finding.Tool, event.Path), finding.Code, maxStopLength, finding.Message)
	if !strings.Contains(text, finding.Rule) {
		text += " (" + finding.Rule + ")"
	}
	s.addStop(text)
}

func (s *runSummary) addStop(text string) {
	s.add(&runSummary{Stopped: 1, Listed: []listedStop{{text, 1}}})
}

func (s *runSummary) add(other *runSummary) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Requests += other.Requests
	s.Stopped += other.Stopped
	s.Withheld += other.Withheld
	for _, stop := range other.Listed {
		at := slices.IndexFunc(s.Listed, func(listed listedStop) bool { return listed.Text == stop.Text })
		switch {
		case at >= 0:
			s.Listed[at].Times += stop.Times
		case len(s.Listed) < maxListedStops:
			s.Listed = append(s.Listed, stop)
		}
	}
}

func (s *runSummary) print(to io.Writer, logPath string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Requests == 0 {
		fmt.Fprintln(to, "toolgate: no request came, so nothing was checked. If the command called a model, it did so past toolgate.")
		return
	}
	if s.Withheld > 0 {
		fmt.Fprintf(to, "toolgate: redaction kept %s from the model\n", english.Plural(s.Withheld, "value", ""))
	}
	requests := english.Plural(s.Requests, "request", "")
	if s.Stopped == 0 {
		fmt.Fprintf(to, "toolgate: %s, nothing stopped\n", requests)
		return
	}
	fmt.Fprintf(to, "toolgate: %s, %d stopped:\n", requests, s.Stopped)
	unlisted := s.Stopped
	for _, stop := range s.Listed {
		fmt.Fprintf(to, "  %dx %s\n", stop.Times, escaped(stop.Text))
		unlisted -= stop.Times
	}
	if unlisted > 0 {
		fmt.Fprintf(to, "  and %d more\n", unlisted)
	}
	fmt.Fprintln(to, "toolgate: the decisions are in", escaped(logPath))
}

// saveIn hands an inner run's summary to the outer one, if that still runs.
func (s *runSummary) saveIn(folder string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := os.CreateTemp(folder, "summary-")
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(s), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), file.Name()+".json") //nolint:gosec // the folder is the user's own
}

func (s *runSummary) addSavedIn(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if isSummary, _ := filepath.Match("summary-*.json", entry.Name()); !isSummary {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		inner := new(runSummary)
		if err := json.Unmarshal(text, inner); err != nil {
			return err
		}
		s.add(inner)
	}
	return nil
}
