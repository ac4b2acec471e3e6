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
	codes    = codeNames()
)

func codeNames() []string {
	var names []string
	for _, code := range decision.Codes() {
		names = append(names, string(code))
	}
	return names
}

// An expectation is what a step says of its decision.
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

// prepare checks the verdict and the code, and tells which of them a lone word is.
func (e *expectation) prepare(file *packfile.File) {
	isAlone := len(e.Written) == 0
	switch {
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

// A comparison describes, in the same terms, what is expected and what a decision has.
type comparison struct {
	expected, actual []string
	failed           bool
}

// add notes one property. want is empty if the expectation does not name it.
func (c *comparison) add(label, want, got string, holds bool) {
	if want != "" {
		c.expected = append(c.expected, label+want)
		c.failed = c.failed || !holds
	}
	isWorthSaying := got != none || want != ""
	if got != "" && isWorthSaying {
		c.actual = append(c.actual, label+got)
	}
}

func (c *comparison) equal(label, want, got string) {
	got = cmp.Or(got, none)
	c.add(label, want, got, want == got)
}

// compare holds a decision to the expectation. If that names nothing, expected is empty.
func (e *expectation) compare(d *decision.Decision) (expected, actual string, met bool) {
	var c comparison
	// A code implies a refusal, or a rule that slipped into shadow mode would still pass its test.
	impliesRefusal := e.Code.IsSet() && !e.Verdict.IsSet() && e.Shadow == "" && !e.Hidden.IsSet()
	if impliesRefusal {
		c.add("", "a refusal", string(d.Verdict), !d.Allowed())
	} else {
		c.equal("", e.Verdict.Value, string(d.Verdict))
	}
	c.equal("code ", e.Code.Value, string(d.Code))
	c.equal("policy ", e.Policy, d.Policy)
	c.equal("stage ", e.Stage, string(d.Stage))
	c.equal("effect ", e.Effect, string(d.Effect))
	c.equal("shadow ", e.Shadow, string(d.ShadowVerdict))
	hidden := ""
	if e.Hidden.IsSet() {
		hidden = cmp.Or(setOf(e.Hidden.Value), none)
	}
	c.equal("hidden ", hidden, setOf(d.Details.HiddenTools))
	if e.Message != "" {
		isSaid := slices.ContainsFunc(d.Findings, func(f decision.Finding) bool { return strings.Contains(f.Message, e.Message) })
		c.add("a message with ", strconv.Quote(e.Message), "", isSaid)
	}
	return strings.Join(c.expected, ", "), strings.Join(c.actual, ", "), !c.failed
}

// setOf writes names in order, each once.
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
