package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/recording"
)

// gapReasons explain each gap to a person.
var gapReasons = map[recording.Gap]string{
	recording.Prompts:   "prompts are not recorded; patterns are tried only on arguments",
	recording.Validator: "the validator is not called",
	recording.State:     "budgets, keys and people's answers are not replayed",
	recording.Results:   "results are not recorded",
	recording.Claims:    "claims are not recorded",
	recording.Headers:   "headers are not recorded",
	recording.Listings:  "a call is not held to what earlier listings showed",
	recording.Values:    "what redaction found is recorded as a placeholder, so arguments that held it are not judged again",
	recording.Tokens:    "the recording pack had no issuer, so tokens were not read",
	recording.Bodies:    "the recording pack read the body under another route, or not at all",
	recording.Addresses: "the user, path and query of a remote server's URL are not recorded",
	recording.Items:     "the recording is of a version that holds no resources or prompts",
	recording.URIs:      "the user, query and fragment of a resource's URI are not recorded",
	recording.Responses: "the response would now be judged, and was not recorded",

	recording.Conversation: "recordings hold no prompts or results, so what a conversation had read is not known",
}

// Lines is the report for a person. They hold clients' text as it came.
func (r *Report) Lines() []string {
	lines := []string{fmt.Sprintf("%d of %d decisions would change", r.Changed, r.Decisions)}
	for _, change := range r.Changes {
		lines = append(lines, "")
		lines = append(lines, change.lines()...)
	}
	if len(r.Blind) > 0 {
		lines = append(lines, "", "Rules that a recording cannot judge:")
	}
	for _, rule := range r.Blind {
		lines = append(lines, fmt.Sprintf("  %s: %s: %s", rule.Rule, rule.About, gapReasons[rule.Needs]))
	}
	if len(r.Open) > 0 {
		lines = append(lines, "", "Not compared:")
	}
	for _, gap := range slices.Sorted(maps.Keys(r.Open)) {
		lines = append(lines, fmt.Sprintf("%7d  %s", r.Open[gap], gapReasons[gap]))
	}
	return lines
}

func (c *Change) lines() []string {
	const indent = "         "
	subject := strings.TrimSpace(string(c.Stage) + " " + c.Tool)
	lines := []string{fmt.Sprintf("%7d  %s: %s -> %s", c.Count, subject, describe(c.Was), describe(c.Now))}

	example := &c.Example
	if example.Message != "" && c.Rule != "" {
		lines = append(lines, indent+c.Rule+": "+example.Message)
	} else if example.Message != "" {
		lines = append(lines, indent+example.Message)
	}
	where := strings.Fields(example.Time.Format(time.RFC3339) + " " + example.Host + example.Path + " " + example.Caller)
	return append(lines, indent+"for example "+example.ID+", "+strings.Join(where, " "))
}

func describe(outcome recording.Outcome) string {
	switch {
	case outcome.ShadowVerdict != "":
		return fmt.Sprintf("%s (shadow: %s, %s)", outcome.Verdict, outcome.ShadowVerdict, outcome.Code)
	case outcome.Code != "":
		return fmt.Sprintf("%s (%s)", outcome.Verdict, outcome.Code)
	}
	return string(outcome.Verdict)
}
