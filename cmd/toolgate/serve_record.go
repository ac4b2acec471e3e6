package main

import (
	"fmt"
	"log/slog"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/recording"
)

type recordFlags struct {
	Record    string   `placeholder:"FILE" help:"Append what replay and learn need to this file: tools, calls with their arguments, and callers (off)."`
	RecordMax byteSize `default:"256MiB" placeholder:"SIZE" help:"The size at which the recording stops (${default})."`
}

// openRecording returns the engine's hook, which is nil if nothing is to be recorded.
func (f *recordFlags) openRecording(o *observers) (func(*recording.Entry), error) {
	if f.Record == "" {
		return nil, nil
	}
	file, err := recording.Open(f.Record, int64(f.RecordMax))
	if err != nil {
		return nil, fmt.Errorf("--record: %w", err)
	}
	o.recorded = audit.NewLog(file)
	return func(entry *recording.Entry) {
		if file.Full() {
			return
		}
		if line, err := entry.Line(); err != nil {
			slog.Error("a decision is not recorded", "decision_id", entry.ID, "error", err)
		} else {
			_, _ = o.recorded.Write(line) // it only queues
		}
	}, nil
}
