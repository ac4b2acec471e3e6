package rules

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"

	"toolgate.example/toolgate/internal/packfile"
)

var (
	pastCallKeys = []string{"tool", "args", "ok"}
	pastCallType = types.NewMapType(types.StringType, types.DynType)

	// These take a past call, or a list of them, without looking into it.
	shallowFunctions = []string{
		operators.Index, operators.OptIndex, operators.OptSelect, operators.Add, operators.Conditional,
		overloads.Size, "slice", "reverse", "first", "last",
	}
)

// mayReadPastArguments reports whether an expression names the key args, or uses a past call as a whole.
func mayReadPastArguments(checked *ast.AST) bool {
	isPastCalls := func(e ast.Expr) bool {
		kind := checked.GetType(e.ID())
		isOwnArguments := strings.TrimPrefix(e.AsIdent(), ".") == "args"
		return !isOwnArguments && (kind.IsExactType(pastCallType) || kind.IsExactType(types.NewListType(pastCallType)))
	}
	reads := func(e ast.NavigableExpr) bool {
		call := e.AsCall()
		switch {
		case e.AsSelect().FieldName() == "args", e.AsLiteral() == types.String("args"):
			return true
		case e.Kind() == ast.ComprehensionKind: // over the keys of one
			return checked.GetType(e.AsComprehension().IterRange().ID()).IsExactType(pastCallType)
		case call.FunctionName() == operators.Index, call.FunctionName() == operators.OptIndex:
			isComputedKey := call.Args()[1].Kind() != ast.LiteralKind
			return isComputedKey && checked.GetType(call.Args()[1].ID()) != types.IntType
		case e.Kind() != ast.CallKind, slices.Contains(shallowFunctions, call.FunctionName()):
			return false
		}
		return slices.ContainsFunc(call.Args(), isPastCalls) || (call.IsMemberFunction() && isPastCalls(call.Target()))
	}
	return len(ast.MatchDescendants(ast.NavigateAST(checked), reads)) > 0
}

// checkPastCallKeys refuses a misspelt key of a past call, which has() would take for an absent one.
func (l *Loader) checkPastCallKeys(checked *ast.AST, position packfile.Position) {
	for _, e := range ast.MatchDescendants(ast.NavigateAST(checked), ast.KindMatcher(ast.ComprehensionKind)) {
		loop := e.AsComprehension()
		if loop.IterRange().AsIdent() != historyVariable {
			continue
		}
		for _, selected := range ast.MatchDescendants(e, ast.KindMatcher(ast.SelectKind)) {
			key := selected.AsSelect().FieldName()
			if selected.AsSelect().Operand().AsIdent() == loop.IterVar() && !slices.Contains(pastCallKeys, key) {
				l.File.Errorf(position, "the condition: a call in history has only tool, args and ok, and no %s", key)
			}
		}
	}
}
