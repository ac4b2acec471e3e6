package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// An Outcome is the way in which a call ended.
type Outcome int

// The outcomes.
const (
	Succeeded  Outcome = iota
	Failed             // the tool's own error, or one of the protocol's
	NotRun             // the application says that it did not run the call
	NeedsInput         // the client is to repeat the call with more
	Deferred           // a task: the result is to be fetched later
)

// A Result is a handler's answer.
type Result struct {
	Outcome Outcome
	// Value is what a schema applies to. Where there is none, Broken says why.
	Value  strictjson.Tree
	Broken string
}

// ResultOf reads a direct call's answer. An empty one is null.
func ResultOf(text string) Result {
	text = strings.TrimPrefix(text, string(byteOrderMark))
	if strings.TrimSpace(text) == "" {
		return Result{}
	}
	root, err := strictjson.ParseString(text)
	if err != nil {
		return Result{Value: text, Broken: "is not JSON"}
	}
	budget := MaxArgumentValues
	tree, err := root.Decode(&budget)
	if err != nil {
		return Result{Value: text, Broken: "repeats a key, or is over a limit"}
	}
	return Result{Value: tree}
}

// ReadReport reads an application's word on how a call ended, and returns the result's JSON too.
func ReadReport(body string) (Result, string, *Fault) {
	var c cursor
	report := c.parse(strings.TrimPrefix(body, string(byteOrderMark)))
	result := c.get(report, "result")
	failure := c.get(report, "error")
	switch cause := failure.Text(); {
	case c.fault != nil:
		return Result{}, "", c.fault
	case result.Raw != "" && !failure.Present():
		return ResultOf(result.Raw), result.Raw, nil
	case !result.Present() && cause == "not_run":
		return Result{Outcome: NotRun}, "", nil
	case !result.Present() && (cause == "timeout" || cause == "failed"):
		return Result{Outcome: Failed, Value: cause}, "", nil
	}
	return Result{}, "", Faultf(decision.MalformedBody, `send either {"result": …} or {"error": "timeout" | "failed" | "not_run"}`)
}
