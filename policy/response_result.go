package policy

import (
	"context"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

// finishResult judges the answer to a direct call.
func (r *Response) finishResult(ctx context.Context, body string) Release {
	result := dialect.ResultOf(body)
	if r.head.Status/100 != 2 {
		result.Outcome = dialect.Failed
	}
	passes := r.judgeResult(ctx, r.ticket.Tool, result, body)
	if r.finish(ctx); !passes {
		return r.denial()
	}
	return Release{Body: r.body, Header: r.effectHeader()}
}

// judgeResult reports whether a result may reach the caller.
func (r *Response) judgeResult(ctx context.Context, tool string, result dialect.Result, _ string) bool {
	d := &r.decision
	if len(d.Details.RequestedTools) < dialect.MaxCalls {
		d.Details.RequestedTools = append(d.Details.RequestedTools, tool)
	}
	switch result.Outcome {
	case dialect.Succeeded:
		d.Effect = decision.Committed
	case dialect.NotRun:
		d.Effect = decision.Impossible
	case dialect.NeedsInput:
	default:
		d.Effect = decision.Unknown
	}
	return r.judge(ctx, &rules.Input{Stage: decision.StageResult, Result: result, Request: dialect.Request{Calls: []dialect.Call{{Name: tool}}}})
}
