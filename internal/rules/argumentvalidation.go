package rules

import (
	"context"
	"encoding/json"
	"math"
	"strconv"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const argumentValidationName = "argument-validation"

var argumentValidationPolicy = policy{
	name:    argumentValidationName,
	about:   "Holds calls to their schemas.",
	block:   blockOf(newArgumentValidation),
	implied: impliedArgumentValidation,
}

type argumentValidationSettings struct {
	Entry
	RequireSchema bool `key:"require_schema" about:"Refuses a call to a tool that has no schema."`
}

// argumentValidation holds each call to the schemas in tool-validation.
type argumentValidation struct {
	info          Info
	block         source
	schemas       toolTable[*schemaRule]
	requireSchema bool
}

// A schemaRule is a schema with the mode and message of the block that applies it.
type schemaRule struct {
	source
	schema *schema.Schema
}

func newArgumentValidation(l *Loader, settings *argumentValidationSettings) Rule {
	v := applySchemas(l, l.block)
	v.info.require(decision.StageProposal, &v.block)
	if settings.RequireSchema {
		v.requireSchema = true
		v.info.list(v.block, "require_schema", nil)
	}
	return v
}

// impliedArgumentValidation applies the schemas in the mode of the block that holds them.
func impliedArgumentValidation(l *Loader) Rule {
	if len(l.schemas.all) == 0 {
		return nil
	}
	v := applySchemas(l, source{policy: argumentValidationName, shadow: l.schemas.block.shadow})
	v.info.requestProposals(&v.block)
	return v
}

func applySchemas(l *Loader, block source) *argumentValidation {
	l.schemas.isUsed = true
	v := &argumentValidation{block: block, info: Info{Stages: []decision.Stage{decision.StageProposal}}}
	for _, written := range l.schemas.all {
		entry := &schemaRule{source: block.at(written.pattern.Position), schema: written.schema}
		v.schemas.add(Unescape(written.pattern.Value), entry)
		v.info.list(entry.source, "schema of", nil, written.pattern)
		if entry.schema != nil && len(entry.schema.HeaderParams()) > 0 {
			read := readOf(tool.FactHeaders, entry.source, "headers of", written.pattern)
			read.decides = func(f *decision.Finding) bool { return f.Code == decision.AmbiguousBody && f.Path == "" }
			v.info.Reads = append(v.info.Reads, read)
		}
	}
	return v
}

func (v *argumentValidation) Info() Info { return v.info }

func (v *argumentValidation) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	for call := range callsOf(ctx, in) {
		for entry := range v.schemas.forCall(call) {
			entry.judgeArguments(ctx, call, in.HeaderParams, &outcome)
			if ctx.Err() != nil {
				return tool.Outcome{} // a schema that was cut short has found no fault of the caller's
			}
		}
		// Having a schema lets a call through, so only the tool's one name counts.
		if v.requireSchema && !v.schemas.has(call.Name, nil) {
			outcome.Report(v.block.finding(decision.MissingSchema, call.Name, "",
				"tool %s has no schema in the pack, and require_schema is set", tool.Quoted(call.Name)))
		}
	}
	return outcome
}

func (r *schemaRule) judgeArguments(ctx context.Context, call *tool.Call, headers []tool.HeaderParam, outcome *tool.Outcome) {
	if call.Broken != "" {
		outcome.Report(r.unreadable(call))
		return
	}
	if findings := r.checkKnownTo(r.schema, call); findings != nil {
		outcome.Report(findings...)
		return
	}
	if ambiguity := r.schema.Ambiguity(ctx, call.Arguments); ambiguity != nil {
		outcome.Report(r.violation(decision.AmbiguousBody, call, ambiguity))
		return
	}
	if header := contradictingHeader(r.schema, call, headers); header != "" {
		outcome.Report(r.finding(decision.AmbiguousBody, call.Name, "", "the %s header is not the argument that it mirrors; make them equal", header))
		outcome.HeaderMismatch = outcome.HeaderMismatch || !r.shadow
		return
	}
	for _, violation := range r.schema.Validate(ctx, call.Arguments) {
		outcome.Report(r.violation(decision.InvalidArguments, call, &violation))
	}
}

func (r *schemaRule) violation(code decision.Code, call *tool.Call, found *schema.Violation) decision.Finding {
	return r.finding(code, call.Name, found.Pointer, "%s %s", argumentAt(found.Pointer), found.Message)
}

// contradictingHeader names a header that differs from the argument which it is to repeat, or returns "".
func contradictingHeader(shape *schema.Schema, call *tool.Call, headers []tool.HeaderParam) string {
	for _, param := range shape.HeaderParams() {
		for _, sent := range headers {
			if sent.Name == param.Header && !headerEquals(sent, valueAt(call.Arguments, param.Keys)) {
				return param.Header
			}
		}
	}
	return ""
}

// valueAt follows keys through objects, and returns nil if they lead nowhere.
func valueAt(value tree, keys []string) tree {
	for _, key := range keys {
		members, _ := value.(object)
		value = members[key]
	}
	return value
}

func headerEquals(header tool.HeaderParam, value tree) bool {
	if number, isNumber := value.(json.Number); isNumber && header.Value != string(number) {
		return sameNumber(header.Value, number)
	}
	text, isScalar := scalarText(value)
	return !header.Broken && isScalar && header.Value == text
}

// sameNumber compares two spellings, within the range where a float64 tells integers apart.
func sameNumber(text string, number json.Number) bool {
	sent, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return false
	}
	argument, err := number.Float64()
	return err == nil && sent == argument && math.Abs(sent) < 1<<53
}
