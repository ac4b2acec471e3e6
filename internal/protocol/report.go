package protocol

import (
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// ReadReport reads an application's word on how a call ended. It also returns the result's JSON.
func ReadReport(body string) (tool.Result, string, error) {
	var c wire.Cursor
	report := c.Parse(strings.TrimPrefix(body, httpbody.ByteOrderMark))
	result := c.Get(report, "result")
	failure := c.Get(report, "error")
	cause := failure.Text()
	switch {
	case c.Err() != nil:
		return tool.Result{}, "", c.Err()
	case result.Raw != "" && !failure.Present():
		reported := tool.ParseResult(result.Raw)
		if result.IsString() {
			reported.Texts = []string{result.Text()}
		}
		return reported, result.Raw, nil
	case !result.Present() && cause == "not_run":
		return tool.Result{Status: tool.NotRun}, "", nil
	case !result.Present() && (cause == "timeout" || cause == "failed"):
		return tool.Result{Status: tool.Failed, Value: cause}, "", nil
	default:
		return tool.Result{}, "", tool.Errorf(decision.MalformedBody, `send either {"result": …} or {"error": "timeout" | "failed" | "not_run"}`)
	}
}
