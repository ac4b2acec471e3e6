package rules

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
)

// refersTo reports whether a checked expression uses a variable.
func refersTo(checked *ast.AST, variable string) bool {
	for _, reference := range checked.ReferenceMap() {
		if strings.TrimPrefix(reference.Name, ".") == variable {
			return true
		}
	}
	return false
}

// namedArguments finds the paths below args, also through a macro's variable,
// so that `!has(args.force)` is not dodged by "Force".
func namedArguments(root ast.Expr) []field {
	var fields []field
	variables := map[string][]string{"args": {}} // the path that each stands for
	ast.PreOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.ComprehensionKind {
			loop := e.AsComprehension()
			if steps, ok := argumentPath(loop.IterRange(), variables); ok {
				variables[loop.IterVar()] = steps
			}
			return
		}
		if steps, ok := argumentPath(e, variables); ok {
			fields = append(fields, field{steps: steps})
		}
	}))
	return fields
}

// usesWholeArguments reports whether args appears anywhere without a literal key.
func usesWholeArguments(root ast.Expr) bool {
	isArgs := func(e ast.Expr) bool { return strings.TrimPrefix(e.AsIdent(), ".") == "args" }
	withoutKey := 0
	ast.PreOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		steps, _ := argumentPath(e, map[string][]string{"args": {}})
		hasKeyOfArgs := isArgs(e.AsSelect().Operand()) || slices.ContainsFunc(e.AsCall().Args(), isArgs)
		switch {
		case isArgs(e):
			withoutKey++
		case len(steps) == 1 && hasKeyOfArgs:
			withoutKey--
		}
	}))
	return withoutKey > 0
}

// argumentPath returns the steps from args to what an expression reads, if it reads an argument.
func argumentPath(e ast.Expr, variables map[string][]string) ([]string, bool) {
	if e.Kind() == ast.IdentKind {
		steps, ok := variables[e.AsIdent()]
		return steps, ok
	}
	if e.Kind() == ast.SelectKind {
		steps, ok := argumentPath(e.AsSelect().Operand(), variables)
		return append(slices.Clip(steps), e.AsSelect().FieldName()), ok
	}

	var operand, key ast.Expr
	call := e.AsCall()
	switch call.FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		operand = call.Args()[0]
		key = call.Args()[1]
	case operators.In:
		key = call.Args()[0]
		operand = call.Args()[1]
	default:
		return nil, false
	}
	steps, ok := argumentPath(operand, variables)
	if key.Kind() != ast.LiteralKind {
		return steps, ok
	}
	if name, isText := key.AsLiteral().Value().(string); isText {
		steps = append(slices.Clip(steps), name)
	}
	return steps, ok
}
