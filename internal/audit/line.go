package audit

import (
	"encoding/json"
	"slices"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// AppendLine appends a line of the decision log, without its line break.
func AppendLine(out []byte, seen *decision.Observation) []byte {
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
