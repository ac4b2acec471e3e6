package script

import (
	"github.com/tdewolff/parse/v2/js"
)

// body walks the statements of a function or of the module.
func (w *walk) body(statements []js.IStmt, s *scope) {
	w.hoistVars(statements, s)
	w.statements(statements, s, true)
}

func (w *walk) block(block *js.BlockStmt, parent *scope) {
	if block != nil {
		w.statements(block.List, newScope(parent), false)
	}
}

// statements walks a list in order. Only at the top of a body is a var sure to get its value just once.
func (w *walk) statements(statements []js.IStmt, s *scope, isBody bool) {
	w.hoist(statements, s)
	for _, statement := range statements {
		switch statement := statement.(type) {
		case *js.FuncDecl:
		case *js.VarDecl:
			w.declaration(statement, s, isBody)
		default:
			w.statement(statement, s)
		}
	}
}

func (w *walk) declaration(declaration *js.VarDecl, s *scope, isBody bool) {
	for _, element := range declaration.List {
		var given value = undefined{}
		if element.Default != nil {
			given = w.expression(element.Default, s)
		}
		w.bind(element.Binding, given, s, isBody || declaration.TokenType != js.VarToken)
	}
}

func (w *walk) statement(statement js.IStmt, s *scope) {
	defer w.leave()
	if !w.enter() {
		return
	}
	switch n := statement.(type) {
	case nil, *js.EmptyStmt, *js.Comment, *js.BranchStmt, *js.DebuggerStmt, *js.DirectivePrologueStmt:
	case *js.ExprStmt:
		w.expression(n.Value, s)
	case *js.VarDecl:
		w.declaration(n, s, false)
	case *js.ClassDecl:
		w.store(n.Name, w.class(n, s), s, true)
	case *js.BlockStmt:
		w.block(n, s)
	case *js.LabelledStmt:
		w.statement(n.Value, s)
	case *js.IfStmt:
		w.expression(n.Cond, s)
		w.statement(n.Body, s)
		w.statement(n.Else, s)
	case *js.SwitchStmt:
		w.switchStatement(n, s)
	case *js.TryStmt:
		w.tryStatement(n, s)
	case *js.ThrowStmt:
		w.escape(w.expression(n.Value, s))
	case *js.ReturnStmt:
		result := w.expression(n.Value, s)
		if w.frame != nil {
			w.frame.results = append(w.frame.results, result)
		}
	case *js.WhileStmt:
		w.whileLoop(n.Cond, n.Body, s)
	case *js.DoWhileStmt:
		w.whileLoop(n.Cond, n.Body, s)
	case *js.ForStmt:
		w.forLoop(n, s)
	case *js.ForOfStmt:
		w.forOfLoop(n, s)
	case *js.ForInStmt:
		w.forInLoop(n, s)
	default:
		w.refuseUse("import, export, with, or a function as the whole body of a statement")
	}
}

func (w *walk) switchStatement(n *js.SwitchStmt, parent *scope) {
	w.expression(n.Init, parent)
	var all []js.IStmt
	for _, clause := range n.List {
		all = append(all, &js.ExprStmt{Value: clause.Cond})
		all = append(all, clause.List...)
	}
	w.statements(all, newScope(parent), false)
}

func (w *walk) tryStatement(n *js.TryStmt, parent *scope) {
	w.block(n.Body, parent)
	s := newScope(parent)
	w.declareAll(n.Binding, s)
	w.bind(n.Binding, anything, s, true)
	w.block(n.Catch, s)
	w.block(n.Finally, parent)
}

// class lets all that is in a class escape, since its instances are not followed.
func (w *walk) class(n *js.ClassDecl, parent *scope) value {
	s := newScope(parent)
	if n.Name != nil {
		w.declareLexical(n, s)
		w.store(n.Name, anything, s, true)
	}
	w.escape(w.expression(n.Extends, s))
	inside := newScope(s)
	inside.declare(thisName, &variable{value: anything})
	for _, element := range n.List {
		switch {
		case element.StaticBlock != nil:
			w.body(element.StaticBlock.List, newScope(newScope(inside)))
		case element.Method != nil:
			w.define(w.elementKey(&element.Method.Name, s), w.method(element.Method, inside, true))
		default:
			key := w.elementKey(&element.Name, s)
			w.repeatedly(func() { w.define(key, w.expression(element.Init, inside)) })
		}
	}
	return anything
}

func (w *walk) elementKey(name *js.ClassElementName, s *scope) value {
	if name.Private != nil {
		return string(name.Private.Name())
	}
	return w.propertyKey(&name.PropertyName, s)
}
