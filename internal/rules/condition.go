package rules

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/deadline"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const claimsVariable = "caller.claims"

// environment declares what a condition may use. The caller's parts are
// declared one by one, so that a misspelt one fails at load.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	texts := cel.ListType(cel.StringType)
	members := cel.MapType(cel.StringType, cel.DynType)
	return cel.NewEnv(
		cel.Variable("args", members),
		cel.Variable("tool", cel.StringType),
		cel.Variable("now", cel.TimestampType),
		cel.Variable("caller.id", cel.StringType),
		cel.Variable("caller.scopes", texts),
		cel.Variable("caller.groups", texts),
		cel.Variable(claimsVariable, members),
		cel.Variable(historyVariable, cel.ListType(pastCallType)),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
		ext.Strings(),
		ext.Lists(),
		linearDistinct(),
		boundPairs,
	)
})

// A condition is a CEL expression about a call.
type condition struct {
	program     cel.Program
	fields      []field               // the arguments that it names
	paths       []packfile.At[string] // the same, as a pack would write them
	readsClaims bool
	readsAll    bool // it uses args as a whole, and not only by its keys

	readsHistory       bool
	readsPastArguments bool
}

// condition returns nil if none is written.
func (l *Loader) condition(written packfile.At[string]) *condition {
	if !written.IsSet() {
		return nil
	}
	program, checked := l.program(environment, "args, tool, caller, now and history", written)
	if program == nil {
		return &condition{}
	}
	syntax := checked.NativeRep()
	c := &condition{program: program, fields: namedArguments(syntax.Expr()), readsClaims: refersTo(syntax, claimsVariable)}
	c.readsAll = usesWholeArguments(syntax.Expr())
	c.readsHistory = refersTo(syntax, historyVariable)
	if c.readsHistory {
		c.readsPastArguments = mayReadPastArguments(syntax)
		l.checkPastCallKeys(syntax, written.Position)
	}
	for _, f := range c.fields {
		if len(f.steps) == 1 { // deeper ones repeat their start
			c.paths = append(c.paths, packfile.At[string]{Value: gjson.Escape(f.steps[0]), Position: written.Position})
		}
	}
	return c
}

// program compiles an expression that is true or false, or returns nil. variables names those declared, for errors.
func (l *Loader) program(declarations func() (*cel.Env, error), variables string, written packfile.At[string]) (cel.Program, *cel.Ast) {
	env, err := declarations()
	if err != nil {
		panic(err) // they are toolgate's own
	}
	checked, issues := env.Compile(written.Value)
	for _, issue := range issues.Errors() {
		cause := explainIssue(issue.Message, written.Value, variables)
		l.File.Errorf(written.Position, "the condition, at its column %d: %s", issue.Location.Column()+1, cause)
	}
	if issues.Err() != nil {
		return nil, nil
	}
	if kind := checked.OutputType(); kind != cel.BoolType && kind != cel.DynType {
		l.File.Errorf(written.Position, "the condition must be true or false, and is of type %s", kind)
	}
	limit := uint64(maxCost)
	if refersTo(checked.NativeRep(), historyVariable) {
		limit = maxHistoryCost
	}
	options := append(costLimit(env, limit), cel.InterruptCheckFrequency(100), cel.EvalOptions(cel.OptOptimize))
	program, err := env.Program(checked, options...)
	if err != nil {
		l.File.Errorf(written.Position, "the condition: %v", err)
	}
	return program, checked
}

// explainIssue says what exists, where an expression names a variable that does not.
func explainIssue(message, expression, variables string) string {
	rest, isUndeclared := strings.CutPrefix(message, "undeclared reference to '")
	name, _, _ := strings.Cut(rest, "'")
	isFunction := strings.Contains(expression, name+"(")
	switch {
	case !isUndeclared || isFunction:
		return message
	case name == "caller" && strings.Contains(variables, name):
		return "caller has only id, scopes, groups and claims"
	default:
		return message + "; the variables are " + variables
	}
}

// canJudge reports whether a message has all that the condition reads.
func (c *condition) canJudge(in *tool.Input) bool {
	hasClaims := !c.readsClaims || in.Has(tool.FactClaims)
	return hasClaims && (!c.readsHistory || in.Has(tool.FactConversation))
}

// evaluate reports whether the condition holds for a call. Where it cannot tell, it returns a finding.
func (c *condition) evaluate(ctx context.Context, by *source, in *tool.Input, call *tool.Call) (bool, []decision.Finding) {
	if _, findings := by.lookUp(c.fieldsIn(call), call); findings != nil {
		return false, findings
	}
	pastCalls, whyUnknown := c.historyFor(by, in)
	if whyUnknown != "" {
		return false, cannotEvaluate(by, call, whyUnknown)
	}
	ctx, cancel := deadline.Before(ctx)
	defer cancel()
	result, _, err := c.program.ContextEval(ctx, object{
		"args":          forCEL(call.Arguments),
		"tool":          call.Name,
		"now":           in.Now,
		"caller.id":     in.Caller.Name(),
		"caller.scopes": in.Caller.Scopes,
		"caller.groups": in.Caller.Groups,
		claimsVariable:  forCEL(in.Caller.Claims),
		historyVariable: pastCalls,
	})
	if err == nil {
		if holds, isBool := result.Value().(bool); isBool {
			return holds, nil
		}
	}
	return false, cannotEvaluate(by, call, c.explainFailure(err))
}

func cannotEvaluate(by *source, call *tool.Call, cause string) []decision.Finding {
	return []decision.Finding{by.finding(decision.ConditionFailed, call.Name, "",
		"the condition at %s cannot be evaluated for %s: %s", by.place, tool.Quoted(call.Name), cause)}
}

// fieldsIn returns the fields that must be readable in a call. Every path starts
// at args, which alone is no reason to refuse an unknown value under another key.
func (c *condition) fieldsIn(call *tool.Call) []field {
	if !call.HasUnknown || c.readsAll {
		return c.fields
	}
	return slices.DeleteFunc(slices.Clone(c.fields), func(f field) bool { return len(f.steps) == 0 })
}

// explainFailure words why an evaluation gave no boolean. CEL's own words may quote an argument.
func (c *condition) explainFailure(err error) string {
	const wrongType = "a value has the wrong type, or is too large"
	if err == nil {
		return wrongType
	}
	if isTooCostly(err) && c.readsHistory {
		return "the history and the arguments are too large for its cost limit; begin a new conversation"
	}
	if isTooCostly(err) {
		return "the arguments are too large for its cost limit; send shorter lists or less text"
	}
	key, isMissing := strings.CutPrefix(err.Error(), "no such key: ")
	if !isMissing {
		return wrongType
	}
	if slices.ContainsFunc(c.fields, func(f field) bool { return slices.Contains(f.steps, key) }) {
		return "the argument " + key + " is missing"
	}
	return "a key that it needs is missing"
}

// forCEL turns whole numbers into ints, and the others into doubles.
func forCEL(value tree) tree {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		fraction, _ := value.Float64() // out of range is an infinity, which compares rightly
		return fraction
	case []tree:
		list := make([]tree, len(value))
		for i, entry := range value {
			list[i] = forCEL(entry)
		}
		return list
	case object:
		members := make(object, len(value))
		for key, member := range value {
			members[key] = forCEL(member)
		}
		return members
	default:
		return value
	}
}
