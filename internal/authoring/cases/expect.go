package cases

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/policy/decision"
)

const none = "none"

var (
	verdicts = []string{"allow", "block", "pending", "replay"}
	codes    = strings.Fields(`malformed_body ambiguous_body invalid_arguments unauthenticated undeclared_tool denied_tool
		semantic_rejected missing_schema blocked_pattern missing_scope recipient_not_allowed condition_failed no_pack too_large
		unsupported_body body_unavailable internal_error semantic_error identity_unavailable response_unavailable invalid_result
		unreadable_response missing_idempotency_key approval_required approval_denied key_reused in_flight effect_unknown
		budget_exceeded store_unavailable unknown_call pin_mismatch overloaded`)
)

type expectation struct {
	Written []text
	Verdict text                  `key:"verdict" is:"short"` // alone, it may be a code
	Code    text                  `key:"code"`
	Policy  string                `key:"policy"`
	Stage   string                `key:"stage" enum:"offer,proposal,call,result,listing"`
	Effect  string                `key:"effect" enum:"impossible,committed,unknown,none"`
	Shadow  string                `key:"shadow" enum:"block,pending,none"`
	Hidden  packfile.At[[]string] `key:"hidden" is:"lone"`
	Message string                `key:"message"`
}

func (e *expectation) prepare(file *packfile.File) {
	switch isAlone := len(e.Written) == 0; {
	case !e.Verdict.IsSet() || slices.Contains(verdicts, e.Verdict.Value):
	case !isAlone:
		file.Unknown(e.Verdict, "verdict", verdicts)
	case slices.Contains(codes, e.Verdict.Value):
		e.Code = e.Verdict
		e.Verdict = text{}
	default:
		file.Unknown(e.Verdict, "verdict or code", slices.Concat(verdicts, codes))
	}
	if e.Code.IsSet() && !slices.Contains(codes, e.Code.Value) {
		file.Unknown(e.Code, "code", codes)
	}
}

// compare describes, in the same terms, what is expected and what a decision
// has. An expectation that names nothing gives no text.
func (e *expectation) compare(d *decision.Decision) (expected, actual string, met bool) {
	var wanted, found []string
	met = true
	add := func(key, want, got string, holds bool) {
		if want != "" {
			wanted = append(wanted, key+want)
			met = met && holds
		}
		if got != "" && (got != none || want != "") {
			found = append(found, key+got)
		}
	}
	same := func(key, want, got string) { add(key, want, cmp.Or(got, none), want == cmp.Or(got, none)) }

	if e.Code.IsSet() && !e.Verdict.IsSet() && e.Shadow == "" && !e.Hidden.IsSet() {
		add("", "a refusal", string(d.Verdict), !d.Allowed())
	} else {
		same("", e.Verdict.Value, string(d.Verdict))
	}
	same("code ", e.Code.Value, string(d.Code))
	same("policy ", e.Policy, d.Policy)
	same("stage ", e.Stage, string(d.Stage))
	same("effect ", e.Effect, string(d.Effect))
	same("shadow ", e.Shadow, string(d.ShadowVerdict))
	hidden := ""
	if e.Hidden.IsSet() {
		hidden = cmp.Or(setOf(e.Hidden.Value), none)
	}
	same("hidden ", hidden, setOf(d.Details.HiddenTools))
	if e.Message != "" {
		said := slices.ContainsFunc(d.Findings, func(f decision.Finding) bool { return strings.Contains(f.Message, e.Message) })
		add("a message with ", strconv.Quote(e.Message), "", said)
	}
	return strings.Join(wanted, ", "), strings.Join(found, ", "), met
}

func setOf(names []string) string {
	if len(names) == 0 {
		return ""
	}
	var quoted []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		quoted = append(quoted, strconv.Quote(name))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
