package main

import (
	"context"
	"log"
	"os"
	"slices"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/telemetry"
	"toolgate.example/toolgate/policy"
)

// observers are all that learn of decisions. Each but errors and metrics may be nil.
type observers struct {
	errors, decisions *telemetry.Log
	recorded          *telemetry.Log
	metrics           *telemetry.Metrics
	scraped           bool
	traces            *telemetry.Traces
	recent            *admin.Recent
}

func (c *serveCommand) observers(recent *admin.Recent) (o *observers, err error) {
	o = &observers{errors: telemetry.NewLog(os.Stderr), metrics: telemetry.NewMetrics(), scraped: c.HTTP != "", recent: recent}
	log.SetOutput(o.errors) // checks log their faults, and must not wait for that either
	o.decisions, err = openLog(c.DecisionLog)
	if err != nil {
		return nil, err
	}
	o.traces, err = telemetry.NewTraces(context.Background())
	return o, err
}

func openLog(path string) (*telemetry.Log, error) {
	switch path {
	case "off":
		return nil, nil
	case "-":
		return telemetry.NewLog(os.Stdout), nil
	}
	file, err := openLogFile(path)
	if err != nil {
		return nil, err
	}
	return telemetry.NewLog(file), nil
}

func (o *observers) observe(seen policy.Observation) {
	if o.decisions != nil {
		o.decisions.Record(&seen)
	}
	if o.scraped {
		o.metrics.Record(&seen)
	}
	if o.traces != nil {
		o.traces.Record(&seen)
	}
	if o.recent != nil {
		o.recent.Record(seen)
	}
}

// follow has the metrics show an engine's state.
func (o *observers) follow(engine *policy.Engine) {
	o.showPacks(engine)
	o.metrics.Follow(engine.InFlight().Used, func() (dropped uint64) {
		for _, lines := range o.logs() {
			dropped += lines.Dropped()
		}
		return dropped
	})
}

func (o *observers) showPacks(engine *policy.Engine) {
	digests := map[string]string{}
	for _, pack := range engine.Packs() {
		digests[pack.Label()] = pack.Digest()
	}
	o.metrics.SetPacks(digests)
}

// logs are those that are on. That of errors is last, since the others write to it.
func (o *observers) logs() []*telemetry.Log {
	return slices.DeleteFunc([]*telemetry.Log{o.decisions, o.recorded, o.errors}, func(lines *telemetry.Log) bool { return lines == nil })
}

func (o *observers) flush() {
	if o.traces != nil {
		o.traces.Flush()
	}
	for _, lines := range o.logs() {
		lines.Flush()
	}
}
