package main

import (
	"context"
	"log"
	"os"
	"slices"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/recording"
)

// observers are all that learn of decisions. Each but errors and metrics may be nil.
type observers struct {
	errors, decisions *audit.Log
	recorded          *audit.Log
	metrics           *audit.Metrics
	record            func(*recording.Entry)
	scraped           bool
	traces            *audit.Traces
	recent            *admin.Recent
}

func (c *serveCommand) observers(recent *admin.Recent) (o *observers, err error) {
	o = &observers{errors: audit.NewLog(os.Stderr), metrics: audit.NewMetrics(), scraped: c.HTTP != "", recent: recent}
	log.SetOutput(o.errors) // checks log their faults, and must not wait for that either
	o.decisions, err = openLog(c.DecisionLog)
	if err != nil {
		return nil, err
	}
	o.traces, err = audit.NewTraces(context.Background())
	return o, err
}

func openLog(path string) (*audit.Log, error) {
	switch path {
	case "off":
		return nil, nil
	case "-":
		return audit.NewLog(os.Stdout), nil
	}
	file, err := openLogFile(path)
	if err != nil {
		return nil, err
	}
	return audit.NewLog(file), nil
}

func (o *observers) observe(event *audit.Event) {
	if event.Entry != nil {
		o.record(event.Entry)
	}
	if event.Interim {
		return
	}
	seen := &event.Observation
	if o.decisions != nil {
		o.decisions.Record(seen)
	}
	if o.scraped {
		o.metrics.Record(seen)
	}
	if o.traces != nil {
		o.traces.Record(seen)
	}
	if o.recent != nil {
		o.recent.Record(*seen)
	}
}

// follow has the metrics show an engine's state.
func (o *observers) follow(gate *engine.Engine) {
	o.showPacks(gate)
	o.metrics.Follow(gate.Limiter().Used, func() (dropped uint64) {
		for _, lines := range o.logs() {
			dropped += lines.Dropped()
		}
		return dropped
	})
}

func (o *observers) showPacks(gate *engine.Engine) {
	digests := map[string]string{}
	for _, pack := range gate.Packs() {
		digests[pack.Label()] = pack.Digest()
	}
	o.metrics.SetPacks(digests)
}

// logs are those that are on. That of errors is last, since the others write to it.
func (o *observers) logs() []*audit.Log {
	return slices.DeleteFunc([]*audit.Log{o.decisions, o.recorded, o.errors}, func(lines *audit.Log) bool { return lines == nil })
}

func (o *observers) flush() {
	if o.traces != nil {
		o.traces.Flush()
	}
	for _, lines := range o.logs() {
		lines.Flush()
	}
}
