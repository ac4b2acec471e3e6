package rules

import (
	"errors"
	"regexp"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

const (
	maxCost = 1_000_000
	// maxHistoryCost is for a condition that reads the history, which no caller can shorten.
	maxHistoryCost = 10 * maxCost
	// CEL charges at least a tenth for a pair, so more would be past maxCost anyway.
	maxPairs = 10 * maxCost
	// It charges a fortieth for a pair of a text's character and a pattern's.
	maxMatchPairs = 40 * maxCost
)

var (
	// CEL charges these for each pair of entries, which refuses a list of 700.
	onePass = []string{"distinct", "sort", "@sortByAssociatedKeys"}
	// These do compare each pair, and CEL charges for a function only after it has run.
	pairwise = []string{"hasOnly", "hasAny", "hasAll", "hasExactly", "indexOf", "lastIndexOf"}

	errTooCostly = errors.New("too costly")
)

func isTooCostly(err error) bool {
	cancelled, _ := errors.AsType[interpreter.EvalCancelledError](err)
	return cancelled.Cause == interpreter.CostLimitExceeded || errors.Is(err, errTooCostly)
}

// costLimit holds a program to a cost.
func costLimit(env *cel.Env, limit uint64) []cel.ProgramOption {
	costOfFirst := func(args []ref.Val, _ ref.Val) *uint64 { return listCost(args[0]) }
	var trackers []cost.TrackerOption
	for _, name := range onePass {
		for _, overload := range env.Functions()[name].OverloadDecls() {
			trackers = append(trackers, cost.OverloadTracker(overload.ID(), costOfFirst))
		}
	}
	return []cel.ProgramOption{
		cel.CostTracking(untypedCosts{}),
		cel.CostTrackerOptions(trackers...),
		cel.CostLimit(limit),
		cel.OptimizeRegex(
			&interpreter.RegexOptimization{OverloadID: overloads.Matches, RegexIndex: 1, Factory: boundedMatch},
			&interpreter.RegexOptimization{OverloadID: overloads.MatchesString, RegexIndex: 1, Factory: boundedMatch},
		),
	}
}

// boundedMatch has matches() refuse, before it runs, a text that would cost too much.
func boundedMatch(call interpreter.InterpretableCall, pattern string) (interpreter.InterpretableCall, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	patternSize := cost.ActualSize(types.String(pattern))
	match := func(args ...ref.Val) ref.Val {
		text, isText := args[0].(types.String)
		if !isText {
			return types.NoSuchOverloadErr()
		}
		if cost.ActualSize(text)*patternSize > maxMatchPairs {
			return types.WrapErr(errTooCostly)
		}
		return types.Bool(compiled.MatchString(string(text)))
	}
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), match), nil
}

// untypedCosts prices the calls on arguments, whose types are not known at load. CEL would charge 1.
type untypedCosts struct{}

func (untypedCosts) CallCost(function, _ string, args []ref.Val, _ ref.Val) *uint64 {
	switch {
	case function == operators.In:
		return listCost(args[1])
	case slices.Contains(onePass, function):
		return listCost(args[0])
	}
	return nil
}

// listCost is the price of one pass over a list. For any other value it is nil, which leaves the price to CEL.
func listCost(value ref.Val) *uint64 {
	if _, isList := value.(traits.Lister); !isList {
		return nil
	}
	return new(1 + cost.ActualSize(value))
}

// boundPairs has the pairwise functions refuse, before they run, what would cost too much.
func boundPairs(env *cel.Env) (*cel.Env, error) {
	for _, name := range pairwise {
		declared := env.Functions()[name]
		bindings, err := declared.Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range declared.OverloadDecls() {
			index := slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == overload.ID() })
			binding := cel.FunctionBinding(bounded(bindings[index]))
			redeclared := cel.MemberOverload(overload.ID(), overload.ArgTypes(), overload.ResultType(), binding)
			env, err = cel.Function(name, redeclared)(env)
			if err != nil {
				return nil, err
			}
		}
	}
	return env, nil
}

func bounded(binding *functions.Overload) functions.FunctionOp {
	return func(args ...ref.Val) ref.Val {
		switch {
		case cost.ActualSize(args[0])*cost.ActualSize(args[1]) > maxPairs:
			return types.WrapErr(errTooCostly)
		case len(args) == 2:
			return binding.Binary(args[0], args[1])
		}
		return binding.Function(args...)
	}
}
