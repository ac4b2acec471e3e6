package sinks

import (
	"fmt"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/recording"
)

// A recorder is the sink that appends each event's entry to a recording.
type recorder struct {
	file  *recording.File
	queue *Queue
}

func openRecorder(path string, limit int64) (*recorder, error) {
	file, err := recording.Open(path, limit)
	if err != nil {
		return nil, err
	}
	return &recorder{file: file, queue: NewQueue(file)}, nil
}

func (r *recorder) record(event *audit.Event) {
	if event.Entry == nil || r.file.Full() {
		return
	}
	line, err := event.Entry.Line()
	if err != nil {
		r.queue.countLost(fmt.Errorf("decision %s: %w", event.Entry.ID, err))
		return
	}
	_, _ = r.queue.Write(line) // a queue returns no error
}
