package sinks

import "toolgate.example/toolgate/internal/audit"

// A decisionLog is the sink that writes one line of JSON for each decision.
type decisionLog struct{ queue *Queue }

func (l decisionLog) record(event *audit.Event) {
	var scratch [2048]byte
	line := audit.AppendLine(scratch[:0], &event.Observation)
	_, _ = l.queue.Write(append(line, '\n')) // a queue returns no error
}
