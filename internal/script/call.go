package script

import (
	"github.com/tdewolff/parse/v2/js"
)

func (w *walk) call(n *js.CallExpr, s *scope) value {
	if nameOf(ownerOf(n.X)) == toolsName && w.find(toolsName, s) == nil {
		return w.toolCall(n, w.keyOf(n.X, s), w.arguments(&n.Args, s))
	}
	owner, key, isMethod := w.reference(n.X, s)
	if !isMethod {
		owner, callee := w.callee(n.X, s)
		w.escape(owner)
		return w.apply(n, callee, w.arguments(&n.Args, s))
	}
	args := w.arguments(&n.Args, s)
	return w.eachPair(owner, key, func(owner, key value) value { return w.callMethod(n, owner, key, args) })
}

// callee evaluates what is called, and the value that it gets as this. Parentheses, as in (a.b)(), keep that value.
func (w *walk) callee(expression js.IExpr, s *scope) (owner, callee value) {
	if group, isGroup := expression.(*js.GroupExpr); isGroup {
		return w.callee(group.X, s)
	}
	owner, key, isMember := w.reference(expression, s)
	if !isMember {
		return nil, w.expression(expression, s)
	}
	return owner, w.member(owner, key)
}

func (w *walk) arguments(written *js.Args, s *scope) arguments {
	var args arguments
	if written == nil {
		return args
	}
	for _, arg := range written.List {
		w.addArgument(&args, arg.Value, arg.Rest, s)
	}
	return args
}

func (w *walk) apply(site js.INode, callee value, args arguments) value {
	return w.each(callee, func(callee value) value {
		switch callee := callee.(type) {
		case *function:
			return w.callFunction(site, callee, args)
		case global:
			return w.callGlobal(site, callee, args)
		default:
			return w.escape(append(args.all(), callee)...)
		}
	})
}

func (w *walk) construct(n *js.NewExpr, s *scope) value {
	class := w.expression(n.X, s)
	args := w.arguments(n.Args, s)
	executor, isFunction := args.at(0).(*function)
	if is(class, global("Promise")) && isFunction { // it runs once
		w.escape(w.callFunction(n, executor, given(anything, anything)))
		return anything
	}
	if _, isGlobal := class.(global); !isGlobal {
		w.escape(class)
	}
	return w.escape(args.all()...)
}

func (w *walk) callMethod(n *js.CallExpr, owner, key value, args arguments) value {
	name, _ := textOf(key)
	var result value
	switch owner := owner.(type) {
	case global:
		return w.apply(n, w.member(owner, key), args)
	case null, undefined:
		return undefined{}
	case string:
		result = w.stringMethod(n, owner, name, args)
	case *array:
		result = w.arrayMethod(n, owner, name, args)
	case *promise:
		result = w.promiseMethod(n, owner, name, args)
	case *object:
		if f, isFunction := owner.members[name].(*function); isFunction && name != "" {
			return w.callFunction(n, f, args)
		}
	}
	if result != nil {
		return result
	}
	return w.unknownMethod(n, owner, key, args)
}

var (
	// dataMethods are those of strings, arrays and numbers that call neither their owner nor its entries.
	dataMethods = setOf(`at charAt concat endsWith flat includes indexOf join lastIndexOf localeCompare match padEnd padStart
		pop push repeat replace replaceAll reverse shift slice split startsWith substring toFixed toLowerCase toString toUpperCase
		trim trimEnd trimStart unshift`)
	// callbackMethods call their argument with each entry. All but forEach, which a Map has too, add its index.
	callbackMethods = setOf("every filter find findIndex findLast flatMap forEach map some")
)

// unknownMethod calls a method that is not worked out. A suspect value may still be used as data.
func (w *walk) unknownMethod(n *js.CallExpr, owner, key value, args arguments) value {
	name, _ := textOf(key)
	held := w.forget(owner)
	callback, hasCallback := args.at(0).(*function)
	switch {
	case w.redefinesMethods:
	case callbackMethods[name] && hasCallback && len(args.known) == 1 && args.rest == nil:
		var index value = anyNumber
		if name == "forEach" {
			index = held
		}
		var result value
		w.repeatedly(func() { result = w.callFunction(n, callback, given(held, index, held)) })
		return w.forget(held, result)
	case dataMethods[name]:
		if held == suspect && (name == "push" || name == "unshift") { // it may be the prototype of arrays
			w.learn(&w.changesBuiltins)
		}
		w.escape(args.all()...)
		return held
	}
	return w.escape(append(args.all(), held, w.member(held, key))...)
}

// promiseMethod follows then, catch and finally, whose callbacks run at most once. It returns nil for others.
func (w *walk) promiseMethod(n *js.CallExpr, owner *promise, name string, args arguments) value {
	takesCallbacks := name == "then" || name == "catch" || name == "finally"
	if !takesCallbacks || args.rest != nil {
		return nil
	}
	results := []value{owner.result, anything}
	for i, callback := range args.known {
		var settled value = anything // an error
		if name == "then" && i == 0 {
			settled = owner.result
		}
		results = append(results, w.awaited(w.apply(n, callback, given(settled))))
	}
	return w.newPromise(n, w.either(results...))
}
