package audit

import (
	"time"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// This file writes the log line of a plain allow by hand, because encoding/json
// would add more than a twentieth to the cost of a check. BenchmarkLine compares
// the two, and a property test holds them equal.

// isUsual reports whether appendUsual knows all the fields that are set.
func isUsual(seen *decision.Observation) bool {
	details := &seen.Details
	hasObjection := len(seen.Findings) > 0 || len(seen.Edits) > 0 || seen.Code != "" || seen.Policy != "" || seen.ShadowVerdict != ""
	hasToolLists := len(details.UndeclaredTools) > 0 || len(details.HiddenTools) > 0
	hasScopes := len(details.RequiredScopes) > 0 || details.GrantedScopes != nil
	hasApproval := details.ApprovalRequired != nil || details.ApprovalPresent != nil
	hasValidator := details.SemanticValidated || details.SemanticReason != ""
	return seen.Action == nil && !hasObjection && !hasToolLists && !hasScopes && !hasApproval && !hasValidator
}

// appendUsual is appendAny without reflection.
func appendUsual(out []byte, seen *decision.Observation) []byte {
	out = append(out, `{"time":"`...)
	out = seen.Time.AppendFormat(out, time.RFC3339Nano)
	out = append(out, '"')
	out = strictjson.AppendText(out, "host", seen.Host)
	out = strictjson.AppendText(out, "path", seen.Path)
	out = strictjson.AppendText(out, "request_id", seen.RequestID)
	out = strictjson.AppendText(out, "pack_digest", seen.PackDigest)
	out = append(out, `,"verdict":`...)
	out = strictjson.AppendQuote(out, string(seen.Verdict))
	out = strictjson.AppendText(out, "pack", seen.Pack)
	out = strictjson.AppendText(out, "stage", string(seen.Stage))
	out = append(out, `,"decision_id":`...)
	out = strictjson.AppendQuote(out, seen.ID)
	out = append(out, `,"findings":[],"details":{"requested_tools":[`...)
	out = appendNames(out, seen.Details.RequestedTools)
	out = append(out, `],"undeclared_tools":[],"semantic_validated":false}`...)
	out = strictjson.AppendText(out, "caller", seen.Caller)
	out = appendCalls(out, seen.Calls)
	out = strictjson.AppendText(out, "effect", string(seen.Effect))
	out = strictjson.AppendText(out, "approval_id", seen.ApprovalID)
	return append(out, '}')
}

func appendNames(out []byte, names []string) []byte {
	for i, name := range names {
		if i > 0 {
			out = append(out, ',')
		}
		out = strictjson.AppendQuote(out, tool.Display(name))
	}
	return out
}

func appendCalls(out []byte, calls []decision.Call) []byte {
	if len(calls) == 0 {
		return out
	}
	out = append(out, `,"calls":[`...)
	for i, call := range calls {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, `{"name":`...)
		out = strictjson.AppendQuote(out, tool.Display(call.Name))
		out = append(out, '}')
	}
	return append(out, ']')
}
