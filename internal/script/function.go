package script

import (
	"github.com/tdewolff/parse/v2/js"
)

// thisName is declared where this is allowed: in a class, whose code is always strict.
const thisName = "this"

// A function is a closure.
type function struct {
	parameters *js.Params
	body       *js.BlockStmt
	scope      *scope
	isAsync    bool
	hidesThis  bool // it has a this of its own, and is not in a class
	hasEscaped bool
}

// A frame is a call that is being walked.
type frame struct {
	caller   *frame
	function *function
	results  []value
}

// An escapedFunction may be called by anything, with anything, any number of times.
type escapedFunction struct {
	function *function
	from     *frame // keeps a function that schedules itself from being walked for ever
}

func (w *walk) closure(f *function, isGenerator bool) value {
	if isGenerator {
		return w.escape(f)
	}
	w.closures = append(w.closures, f)
	return f
}

func (w *walk) plainFunction(n *js.FuncDecl, s *scope) value {
	return w.closure(&function{parameters: &n.Params, body: &n.Body, scope: s, isAsync: n.Async, hidesThis: true}, n.Generator)
}

// functionExpression makes a function that sees its own name.
func (w *walk) functionExpression(n *js.FuncDecl, parent *scope) value {
	s := newScope(parent)
	made := w.plainFunction(n, s)
	if n.Name != nil {
		w.declareAll(n.Name, s)
		w.store(n.Name, made, s, true)
	}
	return made
}

func (w *walk) method(n *js.MethodDecl, s *scope, isInClass bool) value {
	return w.closure(&function{parameters: &n.Params, body: &n.Body, scope: s, isAsync: n.Async, hidesThis: !isInClass}, n.Generator)
}

func (w *walk) escapeFunction(f *function) {
	if !f.hasEscaped {
		f.hasEscaped = true
		w.escaped = append(w.escaped, escapedFunction{function: f, from: w.frame})
	}
}

// nextUncalled walks one function that has escaped or, once there is none, one that nothing calls.
func (w *walk) nextUncalled() {
	w.frame = nil
	if len(w.escaped) == 0 {
		f := w.closures[0]
		w.closures = w.closures[1:]
		if !w.visited[f.body] {
			w.escapeFunction(f)
		}
		return
	}
	next := w.escaped[0]
	w.escaped = w.escaped[1:]
	w.frame = next.from
	w.repeatedly(func() { w.escape(w.run(next.function.body, next.function, arguments{rest: anything})) })
}

// arguments are those of a call.
type arguments struct {
	known []value
	rest  value // what each further one is; nil if there are no more
}

func given(values ...value) arguments { return arguments{known: values} }

func (a arguments) at(index int) value {
	if index >= len(a.known) && a.rest != nil {
		return a.rest
	}
	return argument(a.known, index)
}

func (a arguments) all() []value { return append([]value{a.rest}, a.known...) }

// callFunction follows a call, unless it is recursive.
func (w *walk) callFunction(site js.INode, f *function, args arguments) value {
	for caller := w.frame; caller != nil && w.spend(1); caller = caller.caller {
		if caller.function.body == f.body {
			w.escape(args.all()...)
			return w.escape(f)
		}
	}
	return w.run(site, f, args)
}

func (w *walk) run(site js.INode, f *function, args arguments) value {
	w.visited[f.body] = true
	current := &frame{caller: w.frame, function: f}
	w.frame = current
	s := newScope(f.scope)
	if f.hidesThis {
		s.declare(thisName, nil)
		s.declare("arguments", nil)
	}
	w.bindParameters(f.parameters, args, s)
	w.body(f.body.List, newScope(s))
	w.frame = current.caller

	if !endsInReturn(f.body.List) {
		current.results = append(current.results, undefined{})
	}
	result := w.either(current.results...)
	if f.isAsync {
		return w.newPromise(site, w.awaited(result))
	}
	return result
}

func (w *walk) bindParameters(parameters *js.Params, args arguments, s *scope) {
	for _, parameter := range parameters.List {
		w.declareAll(parameter.Binding, s)
	}
	w.declareAll(parameters.Rest, s)
	for i, parameter := range parameters.List {
		w.bindElement(parameter, args.at(i), s, true)
	}
	if parameters.Rest == nil {
		return
	}
	others := args.known[min(len(parameters.List), len(args.known)):]
	list := w.newArray(parameters, others, false)
	if args.rest != nil {
		list = w.forget(list, args.rest)
	}
	w.bind(parameters.Rest, list, s, true)
}

// endsInReturn reports whether a body cannot reach its end.
func endsInReturn(statements []js.IStmt) bool {
	if len(statements) == 0 {
		return false
	}
	_, isReturn := statements[len(statements)-1].(*js.ReturnStmt)
	return isReturn
}
