package audit

import (
	"time"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// isUsual reports whether appendUsual knows all the fields that are set.
func isUsual(seen *decision.Observation) bool {
	details := &seen.Details
	return len(seen.Findings)+len(details.UndeclaredTools)+len(details.HiddenTools)+len(details.RequiredScopes) == 0 &&
		seen.Action == nil && details.GrantedScopes == nil && details.ApprovalRequired == nil && details.ApprovalPresent == nil &&
		!details.SemanticValidated && details.SemanticReason == "" && seen.Code == "" && seen.Policy == "" && seen.ShadowVerdict == ""
}

// appendUsual is appendAny without reflection.
func appendUsual(out []byte, seen *decision.Observation) []byte {
	out = append(seen.Time.AppendFormat(append(out, `{"time":"`...), time.RFC3339Nano), '"')
	out = strictjson.AppendText(out, "host", seen.Host)
	out = strictjson.AppendText(out, "path", seen.Path)
	out = strictjson.AppendText(out, "request_id", seen.RequestID)
	out = strictjson.AppendText(out, "pack_digest", seen.PackDigest)
	out = strictjson.AppendQuote(append(out, `,"verdict":`...), string(seen.Verdict))
	out = strictjson.AppendText(out, "pack", seen.Pack)
	out = strictjson.AppendText(out, "stage", string(seen.Stage))
	out = strictjson.AppendQuote(append(out, `,"decision_id":`...), seen.ID)
	out = append(out, `,"findings":[],"details":{"requested_tools":[`...)
	for i, name := range seen.Details.RequestedTools {
		if i > 0 {
			out = append(out, ',')
		}
		out = strictjson.AppendQuote(out, tool.Display(name))
	}
	out = append(out, `],"undeclared_tools":[],"semantic_validated":false}`...)
	out = strictjson.AppendText(out, "caller", seen.Caller)
	for i := range seen.Calls {
		if i == 0 {
			out = append(out, `,"calls":[`...)
		}
		out = append(strictjson.AppendQuote(append(out, `{"name":`...), tool.Display(seen.Calls[i].Name)), "},"...)
	}
	if len(seen.Calls) > 0 {
		out[len(out)-1] = ']'
	}
	out = strictjson.AppendText(out, "effect", string(seen.Effect))
	return append(strictjson.AppendText(out, "approval_id", seen.ApprovalID), '}')
}
