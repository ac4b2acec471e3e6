package rules

import (
	"context"
	"encoding/json"
	"strconv"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type argumentValidationSettings struct {
	Entry
	RequireSchema bool `key:"require_schema" about:"Refuses a call to a tool that has no schema."`
}

// argumentValidation holds each call to the schemas in tool-validation.
type argumentValidation struct {
	rule
	schemas       glob.Table[schemaRule]
	requireSchema bool
}

func newArgumentValidation(l *Loader, settings *argumentValidationSettings) policy {
	l.needs(decision.StageProposal, !l.block.shadow)
	l.schemasUsed = true
	for _, toolName := range l.schemaTools {
		l.list(l.block.at(toolName.Position), "schema of", nil, toolName)
	}
	if settings.RequireSchema {
		l.list(l.block, "require_schema", nil)
	}
	return &argumentValidation{l.block, l.argumentSchemas, settings.RequireSchema}
}

func (v *argumentValidation) check(_ context.Context, in *Input) (findings []decision.Finding) {
	for i := range in.Calls {
		call := &in.Calls[i]
		hasSchema := false
		for _, entry := range v.schemas.Matching(call.Name) {
			source := v.rule // the mode and message are this block's, and the line is the schema's
			source.place = entry.place
			source.column = entry.column
			hasSchema = true
			findings = append(findings, judgeArguments(&source, entry.Schema, call, in.HeaderParams)...)
		}
		if !hasSchema && v.requireSchema {
			findings = append(findings, v.finding(decision.MissingSchema, call.Name, "",
				"tool %s has no schema in the pack, and require_schema is set", tool.Quoted(call.Name)))
		}
	}
	return findings
}

func judgeArguments(source *rule, shape *schema.Schema, call *tool.Call, params []tool.HeaderParam) (findings []decision.Finding) {
	if call.Broken != "" {
		return append(findings, source.unreadable(call))
	}
	if twins := shape.Ambiguity(call.Arguments); twins != nil {
		return append(findings, source.finding(decision.AmbiguousBody, call.Name, twins.Pointer,
			"%s %s", subject(twins.Pointer, "", ""), twins.Message))
	}
	for _, mirror := range shape.MirroredHeaders() {
		for _, sent := range params {
			if sent.Name == mirror.Header && !mirrors(sent, call.Arguments, mirror.Keys) {
				return append(findings, source.finding(decision.AmbiguousBody, call.Name, "",
					"the %s header is not the argument that it mirrors; make them equal", mirror.Header))
			}
		}
	}
	for _, violation := range shape.Validate(call.Arguments) {
		findings = append(findings, source.finding(decision.InvalidArguments, call.Name, violation.Pointer,
			"%s %s", subject(violation.Pointer, "", ""), violation.Message))
	}
	return findings
}

func mirrors(param tool.HeaderParam, value tree, keys []string) bool {
	for _, key := range keys {
		members, _ := value.(object)
		value = members[key]
	}
	sent := param.Value
	if number, isNumber := value.(json.Number); isNumber && sent != string(number) {
		a, errA := strconv.ParseFloat(sent, 64)
		b, errB := number.Float64()
		return errA == nil && errB == nil && a == b && a < 1<<53 && a > -1<<53
	}
	text, isScalar := scalarText(value)
	return !param.Broken && isScalar && sent == text
}
