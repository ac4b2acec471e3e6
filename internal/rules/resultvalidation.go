package rules

import (
	"context"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var resultValidationPolicy = policy{
	name:     "result-validation",
	about:    "Holds results to their schemas.",
	block:    blockOf(newResultValidation),
	mainKeys: "schemas",
}

type resultValidationSettings struct {
	Entry
	Schemas packfile.Map[packfile.Node] `key:"schemas" about:"Each tool's result, as a JSON Schema or {$ref: FILE}."`
}

// resultValidation holds what a handler returned to a schema.
type resultValidation struct {
	info    Info
	block   source
	schemas toolTable[*schemaRule]
}

func newResultValidation(l *Loader, settings *resultValidationSettings) Rule {
	const about = "result schema of"
	v := &resultValidation{block: l.block, info: Info{Stages: []decision.Stage{decision.StageResult}}}
	v.info.require(decision.StageResult, &v.block)
	for _, written := range l.schemaSet(settings.Schemas).all {
		entry := &schemaRule{source: v.block.at(written.pattern.Position), schema: written.schema}
		v.schemas.add(Unescape(written.pattern.Value), entry)
		v.info.list(entry.source, about, nil, written.pattern)

		read := readOf(tool.FactResults, entry.source, about, written.pattern)
		read.decides = func(f *decision.Finding) bool { return f.Code == decision.InvalidResult }
		v.info.Reads = append(v.info.Reads, read)
	}
	return v
}

func (v *resultValidation) Info() Info { return v.info }

// Check judges a result. For a call, it asks to be shown the result.
func (v *resultValidation) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	outcome.Report(v.block.checkResumption(in)...)
	for call := range callsOf(ctx, in) {
		for entry := range v.schemas.forCall(call) {
			if in.Stage == decision.StageResult {
				outcome.Report(entry.judgeResult(ctx, call.Name, &in.Result)...)
			} else if objections := entry.checkResultIsSeen(in, call.Name); objections != nil {
				outcome.Report(objections...)
			} else {
				outcome.Needs.Result = true
				outcome.Needs.HoldResult = !v.block.shadow
			}
		}
	}
	return outcome
}

// checkResumption objects to a stream that would bring results with nothing to say whose they are.
func (s *source) checkResumption(in *tool.Input) []decision.Finding {
	if !in.Resumes {
		return nil
	}
	return []decision.Finding{s.finding(decision.ResponseUnavailable, "", "",
		"the results on a resumed stream cannot be judged; send the call again")}
}

// checkResultIsSeen objects to a call whose result will not pass through toolgate.
func (s *source) checkResultIsSeen(in *tool.Input, toolName string) []decision.Finding {
	if in.ResultUnavailable == "" {
		return nil
	}
	return []decision.Finding{s.finding(decision.ResponseUnavailable, toolName, "",
		"the result of %s must be judged, and %s", tool.Quoted(toolName), in.ResultUnavailable)}
}

func (r *schemaRule) judgeResult(ctx context.Context, toolName string, result *tool.Result) []decision.Finding {
	switch {
	case result.Status == tool.Deferred:
		return []decision.Finding{r.finding(decision.ResponseUnavailable, toolName, "",
			"%s answered with a task, whose result cannot be judged; it may still run. Have the server answer at once", tool.Quoted(toolName))}
	case result.Status != tool.Succeeded:
		return nil
	case result.Broken != "":
		return []decision.Finding{r.invalidResult(toolName, "", result.Broken)}
	}
	var findings []decision.Finding
	if ambiguity := r.schema.Ambiguity(ctx, result.Value); ambiguity != nil {
		findings = append(findings, r.invalidResult(toolName, ambiguity.Pointer, ambiguity.Message))
	}
	for _, violation := range r.schema.Validate(ctx, result.Value) {
		findings = append(findings, r.invalidResult(toolName, violation.Pointer, violation.Message))
	}
	return findings
}

func (r *schemaRule) invalidResult(toolName, pointer, problem string) decision.Finding {
	where := "it"
	if pointer != "" {
		where = tool.Display(pointer)
	}
	return r.finding(decision.InvalidResult, toolName, pointer,
		"%s ran and its action did happen, so do not repeat it; its result is withheld, because %s %s", tool.Quoted(toolName), where, problem)
}
