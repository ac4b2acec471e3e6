package script

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// A scope holds the variables of a block or a function. The parser's own scopes
// are not used: they hoist a block's functions out of it, which a module does not.
type scope struct {
	parent    *scope
	variables map[string]*variable
}

type variable struct {
	declaration *js.Var
	value       value  // nil until its declaration is reached
	hoistedIn   *frame // of a var
	isVar       bool
}

func newScope(parent *scope) *scope { return &scope{parent: parent} }

func (s *scope) declare(name string, v *variable) {
	if s.variables == nil {
		s.variables = map[string]*variable{}
	}
	s.variables[name] = v
}

// find returns nil for a name that the script does not declare.
func (w *walk) find(name string, s *scope) *variable {
	for levels := 0; s != nil; levels++ {
		if found, present := s.variables[name]; present {
			w.spend(levels / 8)
			return found
		}
		s = s.parent
	}
	return nil
}

// name spells an identifier.
func (w *walk) name(written []byte) string {
	w.spendText(len(written))
	name := string(written)
	if strings.Contains(name, `\`) {
		w.refuseUse("an escape in a name")
	}
	return name
}

func (w *walk) read(written *js.Var, s *scope) value {
	name := w.name(written.Name())
	v := w.find(name, s)
	if v == nil {
		return w.global(name)
	}
	if v.value == nil { // this code may in truth run later, after an await
		w.widen(v, anyNumber)
	}
	if held, isReassigned := w.reassigned[v.declaration]; isReassigned {
		return held
	}
	if v.isVar && v.hoistedIn != w.frame { // the function may run before the declaration
		return w.either(v.value, undefined{})
	}
	return v.value
}

// widen notes that a variable is no constant, and may hold a kind.
func (w *walk) widen(v *variable, held kind) {
	before, isReassigned := w.reassigned[v.declaration]
	if !isReassigned || held > before {
		w.reassigned[v.declaration] = held
		w.isNew = true
	}
}

// store gives a variable a value. Any but its first makes it unknown.
func (w *walk) store(written *js.Var, given value, s *scope, isFirst bool) {
	name := w.name(written.Name())
	v := w.find(name, s)
	if v == nil {
		w.refuse("it assigns to %.80s, which it does not declare; declare it with const or let", name)
		return
	}
	_, isReassigned := w.reassigned[v.declaration]
	if isReassigned || !isFirst || v.value != nil {
		w.widen(v, w.forgetOne(given))
	}
	v.value = given
}

// declareAll adds the names in a pattern to a scope, without values.
func (w *walk) declareAll(pattern js.IBinding, s *scope) {
	w.eachName(pattern, func(name *js.Var) {
		s.declare(w.name(name.Name()), &variable{declaration: name})
	})
}

func (w *walk) eachName(pattern js.IBinding, visit func(*js.Var)) {
	defer w.leave()
	if !w.enter() {
		return
	}
	switch pattern := pattern.(type) {
	case *js.Var:
		visit(pattern)
	case *js.BindingArray:
		for _, element := range pattern.List {
			w.eachName(element.Binding, visit)
		}
		w.eachName(pattern.Rest, visit)
	case *js.BindingObject:
		for _, item := range pattern.List {
			w.eachName(item.Value.Binding, visit)
		}
		if pattern.Rest != nil {
			visit(pattern.Rest)
		}
	}
}

// declareLexical declares what a statement or a loop's head declares with let, const or class.
func (w *walk) declareLexical(node js.INode, s *scope) {
	switch node := node.(type) {
	case *js.VarDecl:
		if node.TokenType == js.VarToken {
			return
		}
		for _, element := range node.List {
			w.declareAll(element.Binding, s)
		}
	case *js.ClassDecl:
		if node.Name != nil {
			s.declare(w.name(node.Name.Name()), &variable{declaration: node.Name})
		}
	}
}

// hoist declares the names of a block, and gives its functions their values.
func (w *walk) hoist(statements []js.IStmt, s *scope) {
	for _, statement := range statements {
		w.declareLexical(statement, s)
		declared, isFunction := statement.(*js.FuncDecl)
		if !isFunction || declared.Name == nil {
			continue
		}
		if s.variables[string(declared.Name.Name())] == nil {
			w.declareAll(declared.Name, s)
		}
		w.store(declared.Name, w.plainFunction(declared, s), s, true)
	}
}

// hoistVars declares a function's var names, from whatever block.
func (w *walk) hoistVars(statements []js.IStmt, s *scope) {
	for _, statement := range statements {
		js.Walk(&varFinder{walk: w, scope: s}, statement)
	}
}

// A varFinder visits statements, and leaves out expressions and inner functions.
type varFinder struct {
	walk  *walk
	scope *scope
}

func (f *varFinder) Enter(node js.INode) js.IVisitor {
	declaration, isDeclaration := node.(*js.VarDecl)
	if isDeclaration && declaration.TokenType == js.VarToken {
		for _, element := range declaration.List {
			f.walk.eachName(element.Binding, f.declare)
		}
	}
	if _, isExpression := node.(js.IExpr); isExpression || !f.walk.spend(1) {
		return nil
	}
	return f
}

func (f *varFinder) Exit(js.INode) {}

func (f *varFinder) declare(written *js.Var) {
	w := f.walk
	name := w.name(written.Name())
	if f.scope.variables[name] != nil {
		return
	}
	v := &variable{declaration: written, isVar: true, hoistedIn: w.frame}
	f.scope.declare(name, v)
	if parameters := f.scope.parent; parameters != nil && parameters.variables[name] != nil {
		w.widen(v, w.forget(parameters.variables[name].value)) // it starts with the parameter's value
	}
}
