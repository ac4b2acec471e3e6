// Package sinks is where audit events go: the decision log, the recording,
// metrics and traces. [Open] wires them together.
package sinks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/audit"
)

// closeTimeout is how long [Sinks.Close] waits for a log's reader, or for the collector of traces.
const closeTimeout = 5 * time.Second

// ErrLinesLost means that a log is incomplete.
var ErrLinesLost = errors.New("log lines were lost")

// Config says which sinks are on. Traces go by OpenTelemetry's own variables.
type Config struct {
	Stdout, Stderr io.Writer

	DecisionLog string     // a file, "-" for Stdout, or "off"
	Recording   string     // a file, or empty
	RecordMax   int64      // the size in bytes at which the recording stops
	Metrics     bool       // whether anyone can scrape them
	Extra       audit.Sink // the caller's own sink for whole decisions, or nil
}

// Sinks is all that a server reports to.
type Sinks struct {
	// Errors is the error log, on standard error.
	Errors *Queue
	// Metrics is there even if nobody can scrape it.
	Metrics *Metrics

	sinks   []audit.Sink
	logFile *logFile // nil unless the decision log is a file
	traces  *traces  // nil if they are off
	monitor monitor
}

// Open starts the sinks. The caller must close them before the program ends.
func Open(config Config) (*Sinks, error) {
	s := &Sinks{Errors: NewQueue(config.Stderr), Metrics: NewMetrics()}
	stdout := NewQueue(config.Stdout)
	s.monitor.errors = watchedLog{name: "the error log", queue: s.Errors}
	s.monitor.fallbacks = []*Queue{stdout}

	if err := s.openDecisionLog(config.DecisionLog, stdout); err != nil {
		return nil, fmt.Errorf("--decision-log: %w", err)
	}
	if config.Recording != "" {
		recorder, err := openRecorder(config.Recording, config.RecordMax)
		if err != nil {
			return nil, fmt.Errorf("--record: %w", err)
		}
		s.sinks = append(s.sinks, recorder.record)
		s.monitor.watch("the recording", recorder.queue)
	}
	if config.Metrics {
		s.addDecisionSink(s.Metrics.record)
	}
	if tracesAreOn() {
		exporter, err := newTraces(context.Background())
		if err != nil {
			return nil, err
		}
		s.traces = exporter
		s.addDecisionSink(exporter.record)
	}
	if config.Extra != nil {
		s.addDecisionSink(config.Extra)
	}

	s.Metrics.followLogs(&s.monitor)
	s.monitor.start()
	return s, nil
}

func (s *Sinks) openDecisionLog(path string, stdout *Queue) error {
	if path == "off" {
		return nil
	}
	queue := stdout
	if path != "-" {
		file := &logFile{path: path}
		if err := file.open(); err != nil {
			return err
		}
		s.logFile = file
		queue = NewQueue(file)
		s.monitor.fallbacks = append(s.monitor.fallbacks, queue)
	}
	s.addDecisionSink(decisionLog{queue}.record)
	s.monitor.watch("the decision log", queue)
	return nil
}

// addDecisionSink adds a sink that gets whole decisions, and no interim events.
func (s *Sinks) addDecisionSink(sink audit.Sink) {
	s.sinks = append(s.sinks, func(event *audit.Event) {
		if !event.Interim {
			sink(event)
		}
	})
}

// Record is the engine's [audit.Sink]. It gives the event to each sink that is on.
func (s *Sinks) Record(event *audit.Event) {
	for _, sink := range s.sinks {
		sink(event)
	}
}

// HasTraces reports whether spans are exported.
func (s *Sinks) HasTraces() bool { return s.traces != nil }

// Reopen opens the decision log's file again, after logrotate has moved it.
func (s *Sinks) Reopen() error {
	if s.logFile == nil {
		return nil
	}
	return s.logFile.open()
}

// Close sends what is still queued. If a log has lost lines, now or earlier, it
// says so wherever it still can, and returns [ErrLinesLost].
func (s *Sinks) Close() error {
	var closing sync.WaitGroup
	if s.traces != nil {
		closing.Go(s.traces.close)
	}
	deadline := time.Now().Add(closeTimeout)
	for _, log := range s.monitor.all() {
		closing.Go(func() { log.queue.Flush(deadline) })
	}
	closing.Wait()
	return s.monitor.finish()
}
