package rules

import (
	"context"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type resultValidationSettings struct {
	Entry
	Schemas packfile.Map[packfile.Node] `key:"schemas" about:"Each tool's result, as a JSON Schema or {$ref: FILE}."`
}

// resultValidation holds what a handler returned to a schema.
type resultValidation struct {
	rule
	schemas glob.Table[schemaRule]
}

func newResultValidation(l *Loader, settings *resultValidationSettings) policy {
	l.needs(decision.StageResult, !l.block.shadow)
	for _, entry := range settings.Schemas {
		l.list(l.block.at(entry.Key.Position), "result schema of", nil, entry.Key)
	}
	return &resultValidation{l.block, l.schemas(settings.Schemas)}
}

func (v *resultValidation) check(_ context.Context, in *Input) []decision.Finding {
	findings := v.resumption(in)
	for i := range in.Calls {
		toolName := in.Calls[i].Name
		for _, entry := range v.schemas.Matching(toolName) {
			if in.Stage == decision.StageResult {
				findings = append(findings, entry.judgeResult(toolName, &in.Result)...)
			} else {
				findings = append(findings, entry.awaitResult(in, toolName)...)
			}
		}
	}
	return findings
}

// resumption refuses a stream that would bring results with nothing to say whose they are.
func (r *rule) resumption(in *Input) []decision.Finding {
	if !in.Resumes {
		return nil
	}
	return []decision.Finding{r.finding(decision.ResponseUnavailable, "", "",
		"the results on a resumed stream cannot be judged; send the call again")}
}

// awaitResult asks to see a call's result, and objects if that cannot be.
func (r *rule) awaitResult(in *Input, toolName string) []decision.Finding {
	if in.ResultUnavailable != "" {
		return []decision.Finding{r.finding(decision.ResponseUnavailable, toolName, "",
			"the result of %s must be judged, and %s", tool.Quoted(toolName), in.ResultUnavailable)}
	}
	in.Needs.Result = true
	in.Needs.HoldResult = in.Needs.HoldResult || !r.shadow
	return nil
}

func (s *schemaRule) judgeResult(toolName string, result *tool.Result) (findings []decision.Finding) {
	invalid := func(pointer, problem string) {
		where := "it"
		if pointer != "" {
			where = tool.Display(pointer)
		}
		findings = append(findings, s.finding(decision.InvalidResult, toolName, pointer,
			"%s ran and its action did happen, so do not repeat it; its result is withheld, because %s %s", tool.Quoted(toolName), where, problem))
	}
	switch {
	case result.Status == tool.Deferred:
		return append(findings, s.finding(decision.ResponseUnavailable, toolName, "",
			"%s answered with a task, whose result cannot be judged; it may still run. Have the server answer at once", tool.Quoted(toolName)))
	case result.Status != tool.Succeeded:
	case result.Broken != "":
		invalid("", result.Broken)
	default:
		if twins := s.Ambiguity(result.Value); twins != nil {
			invalid(twins.Pointer, twins.Message)
		}
		for _, violation := range s.Validate(result.Value) {
			invalid(violation.Pointer, violation.Message)
		}
	}
	return findings
}
