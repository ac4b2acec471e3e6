package script

import (
	"github.com/tdewolff/parse/v2/js"
)

func (w *walk) expression(expression js.IExpr, s *scope) value {
	defer w.leave()
	if !w.enter() {
		return anything
	}
	switch n := expression.(type) {
	case nil:
		return undefined{}
	case *js.Var:
		return w.read(n, s)
	case *js.LiteralExpr:
		return w.literal(n, s)
	case *js.TemplateExpr:
		return w.template(n, s)
	case *js.ArrayExpr:
		return w.arrayLiteral(n, s)
	case *js.ObjectExpr:
		return w.objectLiteral(n, s)
	case *js.GroupExpr:
		return w.expression(n.X, s)
	case *js.CommaExpr:
		var last value
		for _, item := range n.List {
			last = w.expression(item, s)
		}
		return last
	case *js.CondExpr:
		w.expression(n.Cond, s)
		return w.either(w.expression(n.X, s), w.expression(n.Y, s))
	case *js.UnaryExpr:
		return w.unary(n, s)
	case *js.BinaryExpr:
		return w.binary(n, s)
	case *js.DotExpr, *js.IndexExpr:
		owner, key, _ := w.reference(n, s)
		return w.member(owner, key)
	case *js.CallExpr:
		return w.call(n, s)
	case *js.NewExpr:
		return w.construct(n, s)
	case *js.YieldExpr:
		return w.escape(w.expression(n.X, s))
	case *js.ArrowFunc:
		return w.closure(&function{parameters: &n.Params, body: &n.Body, scope: s, isAsync: n.Async}, false)
	case *js.FuncDecl:
		return w.functionExpression(n, s)
	case *js.ClassDecl:
		return w.class(n, s)
	default:
		return w.refuseUse("import.meta or new.target")
	}
}

func (w *walk) literal(n *js.LiteralExpr, s *scope) value {
	switch n.TokenType {
	case js.StringToken:
		return w.unescape(n.Data[1 : len(n.Data)-1])
	case js.TrueToken, js.FalseToken:
		return n.TokenType == js.TrueToken
	case js.NullToken:
		return null{}
	case js.RegExpToken:
		return anything
	case js.ThisToken, js.SuperToken:
		if w.find(thisName, s) != nil {
			return anything
		}
	default:
	}
	if js.IsNumeric(n.TokenType) {
		return numberOf(n)
	}
	return w.refuseUse(string(n.Data))
}

func (w *walk) unary(n *js.UnaryExpr, s *scope) value {
	if n.Op == js.DeleteToken || increments[n.Op] != 0 {
		w.assign(n.X, anyNumber, s)
		return anyNumber
	}
	name := nameOf(n.X)
	if n.Op == js.TypeofToken && name != "" {
		return anything
	}
	operand := w.expression(n.X, s)
	switch n.Op {
	case js.AwaitToken:
		return w.awaited(operand)
	case js.VoidToken:
		return undefined{}
	case js.NegToken:
		return w.operate(js.SubToken, 0.0, operand)
	case js.PosToken, js.BitNotToken:
		return anyNumber
	default:
		return anything
	}
}

// compoundOperators has the operator in each compound assignment, but for those that only give numbers.
var compoundOperators = map[js.TokenType]js.TokenType{
	js.AddEqToken: js.AddToken, js.AndEqToken: js.AndToken, js.OrEqToken: js.OrToken, js.NullishEqToken: js.NullishToken,
}

func (w *walk) binary(n *js.BinaryExpr, s *scope) value {
	switch n.Op {
	case js.EqToken:
		result := w.expression(n.Y, s)
		w.assign(n.X, result, s)
		return result
	case js.SubEqToken, js.MulEqToken, js.DivEqToken, js.ModEqToken, js.ExpEqToken,
		js.LtLtEqToken, js.GtGtEqToken, js.GtGtGtEqToken, js.BitAndEqToken, js.BitOrEqToken, js.BitXorEqToken:
		w.expression(n.Y, s)
		w.assign(n.X, anyNumber, s)
		return anyNumber
	default:
	}
	operator, isAssignment := compoundOperators[n.Op]
	if !isAssignment {
		return w.operate(n.Op, w.expression(n.X, s), w.expression(n.Y, s))
	}
	before := w.expression(n.X, s)
	operand := w.expression(n.Y, s)
	result := w.operate(operator, before, operand)
	if operator == js.AddToken {
		w.assign(n.X, result, s)
	} else {
		w.assign(n.X, operand, s)
	}
	return result
}

// operate applies a binary operator. Turning an object into a primitive runs
// only code that has escaped: an object with its own toString is not followed.
func (w *walk) operate(operator js.TokenType, x, y value) value {
	switch operator {
	case js.AndToken, js.OrToken, js.NullishToken:
		return w.each(x, func(x value) value { return w.shortCircuit(operator, x, y) })
	case js.AddToken:
		return w.eachPair(x, y, w.add)
	case js.SubToken, js.MulToken:
		return w.eachPair(x, y, func(x, y value) value { return arithmetic(operator, x, y) })
	case js.DivToken, js.ModToken, js.ExpToken, js.LtLtToken, js.GtGtToken, js.GtGtGtToken, js.BitAndToken, js.BitOrToken, js.BitXorToken:
		return anyNumber
	case js.InstanceofToken:
		w.escape(x) // to Symbol.hasInstance
		if _, isGlobal := y.(global); !isGlobal {
			w.escape(y)
		}
	default:
	}
	return anything
}

func (w *walk) shortCircuit(operator js.TokenType, x, y value) value {
	if _, isUnknown := x.(kind); isUnknown {
		return w.either(x, y)
	}
	takesRight := (operator == js.NullishToken && isNullish(x)) ||
		(operator == js.OrToken && isFalsy(x)) ||
		(operator == js.AndToken && !isFalsy(x))
	if takesRight {
		return y
	}
	return x
}

func (w *walk) add(x, y value) value {
	if isNumeric(x) && isNumeric(y) {
		return arithmetic(js.AddToken, x, y)
	}
	_, startsAsText := x.(string)
	_, endsAsText := y.(string)
	if !startsAsText && !endsAsText {
		return anyData
	}
	return w.join([]value{x, y}, "")
}

func arithmetic(operator js.TokenType, x, y value) value {
	a, hasLeft := x.(float64)
	b, hasRight := y.(float64)
	switch {
	case !hasLeft || !hasRight:
		return anyNumber
	case operator == js.AddToken:
		return plainNumber(a + b)
	case operator == js.SubToken:
		return plainNumber(a - b)
	default:
		return plainNumber(a * b)
	}
}
