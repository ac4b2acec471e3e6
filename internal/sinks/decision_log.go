package sinks

import (
	"encoding/json"
	"slices"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A decisionLog is the sink that writes one line of JSON for each decision.
type decisionLog struct{ queue *Queue }

func (l decisionLog) record(event *audit.Event) {
	var scratch [2048]byte
	line := appendLine(scratch[:0], &event.Observation)
	_, _ = l.queue.Write(append(line, '\n')) // a queue returns no error
}

func appendLine(out []byte, seen *decision.Observation) []byte {
	if isUsual(seen) {
		return appendUsual(out, seen)
	}
	return appendAny(out, seen)
}

func appendAny(out []byte, seen *decision.Observation) []byte {
	line, _ := json.Marshal(redact(*seen)) // redact leaves no raw JSON that could be broken
	return append(out, line...)
}

// redact takes out what may be private: arguments, results, and the secrets in a remote server's URL.
func redact(seen decision.Observation) decision.Observation {
	seen.Decision = tool.Displayed(seen.Decision)
	seen.Result = nil
	seen.Calls = slices.Clone(seen.Calls)
	for i, call := range seen.Calls {
		seen.Calls[i] = decision.Call{Name: tool.Display(call.Name)}
	}
	return seen
}
