package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// ReadReport reads an application's word on how a call ended, and returns the result's JSON too.
func ReadReport(body string) (tool.Result, string, error) {
	var c cursor
	report := c.parse(strings.TrimPrefix(body, string(byteOrderMark)))
	result := c.get(report, "result")
	failure := c.get(report, "error")
	switch cause := failure.Text(); {
	case c.fault != nil:
		return tool.Result{}, "", c.fault
	case result.Raw != "" && !failure.Present():
		return tool.ParseResult(result.Raw), result.Raw, nil
	case !result.Present() && cause == "not_run":
		return tool.Result{Status: tool.NotRun}, "", nil
	case !result.Present() && (cause == "timeout" || cause == "failed"):
		return tool.Result{Status: tool.Failed, Value: cause}, "", nil
	}
	return tool.Result{}, "", Faultf(decision.MalformedBody, `send either {"result": …} or {"error": "timeout" | "failed" | "not_run"}`)
}
