package telemetry

import (
	"encoding/json"
	"slices"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

func appendLine(out []byte, seen *decision.Observation) []byte {
	if isUsual(seen) {
		return appendUsual(out, seen)
	}
	return appendAny(out, seen)
}

func appendAny(out []byte, seen *decision.Observation) []byte {
	line, _ := json.Marshal(redact(*seen)) // no raw JSON is left that could be broken
	return append(out, line...)
}

func redact(seen decision.Observation) decision.Observation {
	seen.Details.RequestedTools = displayed(seen.Details.RequestedTools)
	seen.Details.UndeclaredTools = displayed(seen.Details.UndeclaredTools)
	seen.Details.HiddenTools = displayed(seen.Details.HiddenTools)
	seen.Result = nil
	seen.Calls, seen.Findings = slices.Clone(seen.Calls), append([]decision.Finding{}, seen.Findings...)
	for i, call := range seen.Calls {
		seen.Calls[i] = decision.Call{Name: dialect.Display(call.Name)}
	}
	for i, finding := range seen.Findings {
		seen.Findings[i].Tool = dialect.Display(finding.Tool)
	}
	return seen
}

func displayed(names []string) []string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = dialect.Display(name)
	}
	return shown
}
