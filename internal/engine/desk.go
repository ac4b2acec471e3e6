package engine

import (
	"context"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Approvals is where people answer approvals, and resolve unknown effects.
func (e *Engine) Approvals() *approvals.Service {
	return &approvals.Service{
		Packs:       e.Packs,
		Ledger:      e.state.ledger,
		History:     e.shownHistory,
		Now:         e.options.Now,
		Audit:       e.options.Audit,
		CheckResult: e.checkGivenResult,
	}
}

// checkGivenResult holds a result that a person gives to the rules for the
// handler's own. It returns the finding that refuses it, or nil.
func (e *Engine) checkGivenResult(ctx context.Context, call *decision.Subject, result tool.Result) *decision.Finding {
	s := &subject{pack: pack.Named(e.Packs(), call.Pack)}
	s.input = tool.Input{
		Stage:   decision.StageResult,
		Message: tool.Message{Calls: []tool.Call{{Name: call.Tool}}, Result: result},
		Caller:  tool.Caller{ID: call.Caller},
		Now:     e.options.Now(),
	}
	judged := e.evaluate(ctx, s)
	return tool.Deciding(judged.Findings)
}

func (e *Engine) shownHistory() history.Reader {
	if reader := e.options.History.Reader; reader != nil {
		return reader
	}
	return e.state.history()
}
