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
	mainKeys: "schemas, plain_text or text_must_match",
}

type resultValidationSettings struct {
	Entry
	Schemas       packfile.Map[packfile.Node] `key:"schemas" about:"Each tool's result, as a JSON Schema or {$ref: FILE}."`
	PlainText     packfile.Map[packfile.Node] `key:"plain_text" about:"The tools that may answer in plain text, each with a JSON Schema for that string. true passes any text."`
	TextMustMatch texts                       `key:"text_must_match" about:"The tools whose text beside structuredContent must say the same."`
}

// resultValidation holds what a handler returned to a schema.
type resultValidation struct {
	info      Info
	block     source
	schemas   toolTable[*schemaRule]
	plainText toolTable[*schemaRule]
	sameText  toolTable[*source]
	// all has the entries of those three.
	all toolTable[*source]
}

func newResultValidation(l *Loader, settings *resultValidationSettings) Rule {
	v := &resultValidation{block: l.block, info: Info{Stages: []decision.Stage{decision.StageResult}}}
	v.info.require(decision.StageResult, &v.block)
	for _, written := range l.schemaSet(settings.Schemas).all {
		entry := &schemaRule{source: v.addEntry("result schema of", written.pattern), schema: written.schema}
		v.schemas.add(Unescape(written.pattern.Value), entry)
	}
	for _, written := range l.schemaSet(settings.PlainText).all {
		entry := &schemaRule{source: v.addEntry("plain text result of", written.pattern), schema: written.schema}
		v.plainText.add(Unescape(written.pattern.Value), entry)
	}
	for _, pattern := range settings.TextMustMatch {
		entry := v.addEntry("text beside the result of", pattern)
		v.sameText.add(l.calledPattern(pattern), &entry)
	}
	return v
}

// addEntry notes that the results of some tools are judged, and returns the entry's source.
func (v *resultValidation) addEntry(about string, pattern packfile.At[string]) source {
	entry := v.block.at(pattern.Position)
	v.all.add(Unescape(pattern.Value), &entry)
	v.info.list(entry, about, nil, pattern)

	read := readOf(tool.FactResults, entry, about, pattern)
	read.decides = func(f *decision.Finding) bool { return f.Code == decision.InvalidResult }
	v.info.Reads = append(v.info.Reads, read)
	return entry
}

func (v *resultValidation) Info() Info { return v.info }

// Check judges a result. For a call, it asks to be shown the result.
func (v *resultValidation) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	outcome.Report(v.block.checkResumption(in)...)
	for call := range callsOf(ctx, in) {
		if in.Stage == decision.StageResult {
			outcome.Report(v.judgeResult(ctx, call, &in.Result)...)
			continue
		}
		for entry := range v.all.forCall(call) {
			if objections := entry.checkResultIsSeen(in, call.Name); objections != nil {
				outcome.Report(objections...)
			} else {
				outcome.Needs.Result = true
				outcome.Needs.HoldResult = !v.block.shadow
			}
		}
	}
	return outcome
}

func (v *resultValidation) judgeResult(ctx context.Context, call *tool.Call, result *tool.Result) []decision.Finding {
	var findings []decision.Finding
	if result.Status == tool.Deferred {
		for entry := range v.all.forCall(call) {
			findings = append(findings, entry.finding(decision.ResponseUnavailable, call.Name, "",
				"%s answered with a task, whose result cannot be judged; it may still run. Have the server answer at once", tool.Quoted(call.Name)))
		}
	}
	if result.Status != tool.Succeeded {
		return findings
	}
	for entry := range v.schemas.forCall(call) {
		findings = append(findings, entry.judgeResult(ctx, call.Name, result)...)
	}
	if v.takesAsText(call, result, len(findings) > 0) {
		findings = v.judgeText(ctx, call, result)
	}
	for entry := range v.sameText.forCall(call) {
		if !textMatches(result) {
			findings = append(findings, entry.invalidResult(call.Name, "", "has text that says something else than its structuredContent"))
		}
	}
	return findings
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
	if result.Broken != "" {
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

func (s *source) invalidResult(toolName, pointer, problem string) decision.Finding {
	where := "it"
	if pointer != "" {
		where = tool.Display(pointer)
	}
	return s.finding(decision.InvalidResult, toolName, pointer,
		"%s ran and its action did happen, so do not repeat it; its result is withheld, because %s %s", tool.Quoted(toolName), where, problem)
}
