package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// arithmetic reads expressions for what they run and assign. Their value is
// never worked out.
func (e *expander) arithmetic(exprs ...syntax.ArithmExpr) {
	pending := slices.Clip(exprs)
	for i := 0; i < len(pending) && e.spend(1); i++ {
		switch expr := pending[i].(type) {
		case *syntax.Word:
			e.evaluateText(e.join(expr, unquoted).Text)
		case *syntax.ParenArithm:
			pending = append(pending, expr.X)
		case *syntax.UnaryArithm:
			if assigns(expr.Op.String()) {
				e.forgetTarget(expr.X)
			}
			pending = append(pending, expr.X)
		case *syntax.BinaryArithm:
			if assigns(expr.Op.String()) {
				e.forgetTarget(expr.X)
			}
			pending = append(pending, expr.X, expr.Y)
		}
	}
}

var comparisons = strings.NewReplacer("<<=", "=", ">>=", "=", "==", "", "!=", "", "<=", "", ">=", "")

// assigns reports whether arithmetic holds an operator that assigns.
func assigns(text string) bool {
	if strings.Contains(text, "=") && strings.Contains(comparisons.Replace(text), "=") {
		return true
	}
	return strings.Contains(text, "++") || strings.Contains(text, "--")
}

func (e *expander) forgetTarget(target syntax.ArithmExpr) {
	if word, ok := target.(*syntax.Word); ok && len(word.Parts) == 1 {
		if name := word.Lit(); name != "" {
			e.evaluateText(name)
			e.forget(name)
			return
		}
		if exp, ok := word.Parts[0].(*syntax.ParamExp); ok && !exp.Dollar.IsValid() && exp.Param != nil {
			e.forget(exp.Param.Value)
			return
		}
	}
	e.state = e.state.forget()
}

// evaluateText follows text that is evaluated as arithmetic. Bash evaluates
// the value of each name in it too, and runs a substitution in a subscript.
func (e *expander) evaluateText(text string) {
	seen := map[string]bool{}
	pending := []string{text}
	for i := 0; i < len(pending) && e.spend(len(pending[i])); i++ {
		text := pending[i]
		if hasSubstitution(text) {
			e.failHidden("arithmetic or a subscript")
		}
		changes := assigns(text)
		for name := range strings.FieldsFuncSeq(text, isNotInName) {
			if !seen[name] && syntax.ValidName(name) {
				seen[name] = true
				pending = append(pending, e.scalar(e.state, name).Text)
			}
			if changes {
				e.forget(name)
			}
		}
	}
}

func isNotInName(c rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", c)
}

// subscript follows the subscript in a variable's name, and gives the name alone.
func (e *expander) subscript(text string) string {
	name, index, found := strings.Cut(text, "[")
	if found {
		e.evaluateText(index)
	}
	return name
}

// test reads the words of [[ … ]].
func (e *expander) test(root syntax.TestExpr) {
	before := e.state
	pending := []syntax.TestExpr{root}
	for i := 0; i < len(pending) && e.spend(1); i++ {
		switch expr := pending[i].(type) {
		case *syntax.Word:
			e.join(expr, unquoted)
		case *syntax.ParenTest:
			pending = append(pending, expr.X)
		case *syntax.UnaryTest:
			if word, ok := expr.X.(*syntax.Word); ok && expr.Op == syntax.TsVarSet {
				e.subscript(e.join(word, unquoted).Text)
				continue
			}
			pending = append(pending, expr.X)
		case *syntax.BinaryTest:
			left, leftIsWord := expr.X.(*syntax.Word)
			right, rightIsWord := expr.Y.(*syntax.Word)
			if leftIsWord && rightIsWord && expr.Op >= syntax.TsEql && expr.Op <= syntax.TsGtr {
				e.arithmetic(left, right)
				continue
			}
			pending = append(pending, expr.X, expr.Y)
		}
	}
	if e.state != before { // && and || may skip an assignment
		e.state = e.state.merge(before)
	}
}
