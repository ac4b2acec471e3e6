package rules

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
)

// namedArguments finds the paths below args, also through a macro's variable,
// so that `!has(args.force)` is not dodged by "Force".
func namedArguments(root ast.Expr) (fields []field) {
	variables := map[string][]string{"args": {}}
	ast.PreOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.ComprehensionKind {
			if steps, ok := argumentPath(e.AsComprehension().IterRange(), variables); ok {
				variables[e.AsComprehension().IterVar()] = steps
			}
		} else if steps, ok := argumentPath(e, variables); ok {
			fields = append(fields, field{steps: steps})
		}
	}))
	return fields
}

func argumentPath(e ast.Expr, variables map[string][]string) ([]string, bool) {
	var operand, key ast.Expr
	switch e.Kind() {
	case ast.IdentKind:
		steps, ok := variables[e.AsIdent()]
		return steps, ok
	case ast.SelectKind:
		steps, ok := argumentPath(e.AsSelect().Operand(), variables)
		return append(slices.Clip(steps), e.AsSelect().FieldName()), ok
	default:
	}
	switch call := e.AsCall(); call.FunctionName() {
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
	if key.Kind() == ast.LiteralKind {
		if name, isText := key.AsLiteral().Value().(string); isText {
			steps = append(slices.Clip(steps), name)
		}
	}
	return steps, ok
}
