package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxUnrolled is how many rounds of nested for loops are read one by one.
	// Past it, a loop's variable is unknown.
	maxUnrolled = 512
	// exactRounds is how many rounds of any other loop are kept apart.
	exactRounds = 3
)

// flow has the states that left their place by a jump.
type flow struct {
	loopJumps
	inFunction bool
	calls      int // of functions, one in another
	returned   states
}

type loopJumps struct {
	inLoop    bool
	broke     states
	continued states
	farther   states // by a break or continue with a number
}

func (r *reader) ifClause(clause *syntax.IfClause, in states) outcome {
	r.stdout.obscure()
	var out outcome
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 {
			return out.union(r.statements(clause.Then, in))
		}
		condition := r.statements(clause.Cond, in)
		out = out.union(r.statements(clause.Then, condition.ok.or(in)))
		in = condition.notOK().or(in)
	}
	return out.union(outcome{ok: in})
}

func (r *reader) caseClause(clause *syntax.CaseClause, in states) outcome {
	r.stdout.obscure()
	in = r.evaluate(in, func(e *expander) { e.join(clause.Word, unquoted) }).all()
	var after, fallen states
	matchesAll := false
	for _, item := range clause.Items {
		in = in.union(r.evaluate(in, func(e *expander) {
			for _, pattern := range item.Patterns {
				e.join(pattern, unquoted)
				matchesAll = matchesAll || pattern.Lit() == "*"
			}
		}).all())
		out := r.statements(item.Stmts, in.union(fallen)).all()
		after = after.union(out)
		if item.Op != syntax.Break {
			fallen = fallen.union(out)
		}
	}
	if !matchesAll {
		after = after.union(in)
	}
	return eitherOf(after)
}

// loop reads a loop, and adds the states that break out of it.
func (r *reader) loop(read func() states) outcome {
	r.stdout.obscure()
	r.repeats = true
	outer := r.loopJumps
	r.loopJumps = loopJumps{inLoop: true}
	after := read().union(r.broke).union(r.farther)
	outer.farther = outer.farther.union(r.farther)
	r.loopJumps = outer
	return eitherOf(after)
}

// round reads a loop's body once, and gives the states of the next round.
func (r *reader) round(body []*syntax.Stmt, in states) states {
	next := r.statements(body, in).all()
	next = next.union(r.continued).union(r.farther)
	r.continued = nil
	return next
}

// repeat gives the states after any number of rounds.
func (r *reader) repeat(in states, round func(states) states) states {
	for n := 1; r.spend(stepCost); n++ {
		next := in.union(round(in))
		if n >= exactRounds {
			next = next.merged()
		}
		if slices.EqualFunc(in, next, (*state).equal) {
			break
		}
		in = next
	}
	return in
}

func (r *reader) whileLoop(clause *syntax.WhileClause, in states) outcome {
	return r.loop(func() states {
		var ended states
		r.repeat(in, func(in states) states {
			condition := r.statements(clause.Cond, in)
			goOn := condition.ok
			stop := condition.notOK()
			if clause.Until {
				goOn, stop = stop, goOn
			}
			ended = ended.union(stop)
			return r.round(clause.Do, goOn.or(in))
		})
		return ended
	})
}

func (r *reader) forLoop(clause *syntax.ForClause, in states) outcome {
	switch loop := clause.Loop.(type) {
	case *syntax.WordIter:
		return r.forEach(in, func(s *state) outcome {
			return r.loop(func() states { return r.wordLoop(clause, loop, s) })
		})
	case *syntax.CStyleLoop:
		return r.loop(func() states {
			count := func(e *expander) { e.arithmetic(loop.Init, loop.Cond, loop.Post) }
			return r.repeat(r.evaluate(in, count).all(), func(in states) states {
				return r.evaluate(r.round(clause.Do, in), count).all()
			})
		})
	}
	return eitherOf(in)
}

func (r *reader) wordLoop(clause *syntax.ForClause, loop *syntax.WordIter, s *state) states {
	e := r.expander(s)
	items, _ := r.lookup(s, parameters)
	if loop.InPos.IsValid() {
		items = e.fields(loop.Items)
	}
	if clause.Select || len(items) == 0 || len(items)*r.unrolled > maxUnrolled {
		items = []Word{unknownWords}
	}
	r.unrolled *= len(items)
	in := e.state.alone()
	for _, item := range items {
		value := item
		value.Splits = false
		round := func(in states) states {
			assigned := r.evaluate(in, func(e *expander) { e.set(loop.Name.Value, value) })
			return r.round(clause.Do, assigned.all())
		}
		switch {
		case item.single():
			in = round(in).or(in)
		case item.Glob && item.Known() && !r.mayDropGlobs:
			// A glob that finds nothing stands for itself, so there is a first round.
			in = r.repeat(round(in).or(in), round)
		default:
			in = r.repeat(in, round)
		}
	}
	r.unrolled /= len(items)
	return in
}

// jump follows break, continue, return and exit.
func (r *reader) jump(c *Command, s *state) outcome {
	r.stdout.obscure()
	here := s.alone()
	switch {
	case len(c.Args) > 1: // an error, after which the shell may go on
		r.farther = r.farther.union(here)
		r.returned = r.returned.union(here)
		return either(s)
	case c.Program == "exit":
	case c.Program == "return" && r.inFunction:
		r.returned = r.returned.union(here)
	case c.Program == "return", !r.inLoop:
		return either(s)
	case len(c.Args) == 1:
		r.farther = r.farther.union(here)
	case c.Program == "break":
		r.broke = r.broke.union(here)
	default:
		r.continued = r.continued.union(here)
	}
	return outcome{}
}
