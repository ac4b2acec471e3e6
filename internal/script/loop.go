package script

import (
	"github.com/tdewolff/parse/v2/js"
)

func (w *walk) whileLoop(condition js.IExpr, body js.IStmt, s *scope) {
	w.repeatedly(func() {
		w.expression(condition, s)
		w.statement(body, s)
	})
}

func (w *walk) forLoop(n *js.ForStmt, parent *scope) {
	s := newScope(parent)
	w.declareLexical(n.Init, s)
	if declaration, isDeclaration := n.Init.(*js.VarDecl); isDeclaration {
		w.declaration(declaration, s, false)
	} else {
		w.expression(n.Init, s)
	}
	counter, counts := w.countsOf(n, s)
	if !w.canUnroll(len(counts)) {
		w.repeatedly(func() {
			w.expression(n.Post, s)
			w.expression(n.Cond, s)
			w.block(n.Body, s)
		})
		return
	}
	for _, count := range counts {
		turn := newScope(s)
		turn.declare(string(counter.Name()), &variable{declaration: counter, value: count})
		w.block(n.Body, turn)
	}
}

// countsOf returns the values of i in a loop such as for (let i = 0; i < 3; i++), or none for any other.
func (w *walk) countsOf(n *js.ForStmt, s *scope) (counter *js.Var, counts []float64) {
	test, isComparison := n.Cond.(*js.BinaryExpr)
	if !isComparison || !isPlainOperand(test.Y, nameOf(test.X)) {
		return nil, nil
	}
	v := s.variables[nameOf(test.X)]
	if v == nil || makesFunction(n.Init) { // a function in the head could see a counter of no turn
		return nil, nil
	}
	count, hasStart := w.expression(test.X, s).(float64)
	bound, hasBound := w.expression(test.Y, s).(float64)
	step := stepOf(n.Post, nameOf(test.X))
	if !hasStart || !hasBound || step == 0 {
		return nil, nil
	}
	for len(counts) <= maxTurns && compare(test.Op, count, bound) && w.spend(1) {
		counts = append(counts, count)
		count += step
	}
	return v.declaration, counts
}

func makesFunction(head js.IExpr) bool {
	declaration, isDeclaration := head.(*js.VarDecl)
	if !isDeclaration {
		return true
	}
	for _, element := range declaration.List {
		if nameOf(element.Binding) == "" || !isPlainOperand(element.Default, "") {
			return true
		}
	}
	return false
}

// nameOf is the name of a variable, or "" for any other node.
func nameOf(node js.INode) string {
	if v, isVariable := node.(*js.Var); isVariable {
		return string(v.Name())
	}
	return ""
}

// isPlainOperand reports whether an expression only reads and adds, and does not read the counter.
func isPlainOperand(operand js.IExpr, counter string) bool {
	switch operand := operand.(type) {
	case *js.LiteralExpr:
		return true
	case *js.Var:
		return nameOf(operand) != counter
	case *js.DotExpr:
		return isPlainOperand(operand.X, counter)
	case *js.BinaryExpr:
		isSum := operand.Op == js.AddToken || operand.Op == js.SubToken
		return isSum && isPlainOperand(operand.X, counter) && isPlainOperand(operand.Y, counter)
	default:
		return false
	}
}

// stepOf is what the last part of a loop's head adds to the counter, or 0 if it does anything else.
func stepOf(update js.IExpr, counter string) float64 {
	switch update := update.(type) {
	case *js.UnaryExpr:
		if nameOf(update.X) == counter {
			return increments[update.Op]
		}
	case *js.BinaryExpr:
		literal, isLiteral := update.Y.(*js.LiteralExpr)
		if isLiteral && update.Op == js.AddEqToken && nameOf(update.X) == counter {
			step, _ := numberOf(literal).(float64)
			return step
		}
	}
	return 0
}

var increments = map[js.TokenType]float64{js.PreIncrToken: 1, js.PostIncrToken: 1, js.PreDecrToken: -1, js.PostDecrToken: -1}

// compare is false for an operator that is no comparison of size.
func compare(operator js.TokenType, x, y float64) bool {
	switch operator {
	case js.LtToken:
		return x < y
	case js.LtEqToken:
		return x <= y
	case js.GtToken:
		return x > y
	case js.GtEqToken:
		return x >= y
	default:
		return false
	}
}

func (w *walk) forOfLoop(n *js.ForOfStmt, s *scope) {
	for _, list := range optionsOf(w.expression(n.Value, s)) {
		w.eachEntry(list, func(entry, _ value) {
			if n.Await {
				entry = w.awaited(entry)
			}
			w.turn(n.Init, entry, n.Body, s)
		})
	}
}

func (w *walk) forInLoop(n *js.ForInStmt, s *scope) {
	var keys value = anything
	if known, isObject := w.expression(n.Value, s).(*object); isObject && !w.changesBuiltins {
		keys = w.listMembers(n, "Object.keys", known)
	}
	w.eachEntry(keys, func(key, _ value) { w.turn(n.Init, key, n.Body, s) })
}

// eachEntry visits the entries of a list one by one or, if it cannot, once for all of them.
// It reports whether it went one by one.
func (w *walk) eachEntry(list value, visit func(entry, index value)) bool {
	known, isArray := list.(*array)
	switch {
	case !isArray:
		w.repeatedly(func() { visit(w.forget(list), anyNumber) })
		return false
	case !w.canUnroll(len(known.entries)):
		w.repeatedly(func() { visit(w.forget(known.entries...), anyNumber) })
		return false
	}
	for i, entry := range known.entries {
		if known.isSubset {
			visit(entry, anyNumber)
		} else {
			visit(entry, float64(i))
		}
	}
	return true
}

// turn walks the body of a for-of or for-in loop for one entry.
func (w *walk) turn(head js.IExpr, entry value, body *js.BlockStmt, parent *scope) {
	s := newScope(parent)
	w.declareLexical(head, s)
	if declaration, isDeclaration := head.(*js.VarDecl); isDeclaration {
		for _, element := range declaration.List {
			w.bindElement(element, entry, s, declaration.TokenType != js.VarToken)
		}
	} else {
		w.assign(head, entry, s)
	}
	w.block(body, s)
}
