package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) statements(stmts []*syntax.Stmt, in states) outcome {
	out := eitherOf(in)
	for _, stmt := range stmts {
		in = out.all().or(in)
		out = r.statement(stmt, in)
	}
	return out
}

func (r *reader) statement(stmt *syntax.Stmt, in states) outcome {
	if !r.enter() {
		return eitherOf(in)
	}
	defer r.leave()
	outer := r.repeats
	defer func() { r.repeats = outer }()
	if len(in) > 1 {
		r.repeats = true
		r.stdout.obscure()
	}
	switch {
	case stmt.Background:
		r.stdout.obscure()
		r.subshell(func() { r.foreground(stmt, in) })
		return eitherOf(in)
	case stmt.Negated:
		out := r.foreground(stmt, in)
		return outcome{ok: out.notOK(), failed: out.ok}
	}
	return r.foreground(stmt, in)
}

func (r *reader) foreground(stmt *syntax.Stmt, in states) outcome {
	call, simple := stmt.Cmd.(*syntax.CallExpr)
	if !simple && len(stmt.Redirs) == 0 {
		return r.compound(stmt.Cmd, in)
	}
	return r.forEach(in, func(s *state) outcome {
		outer := r.surroundings
		defer func() { r.surroundings = outer }()
		if simple {
			return r.simple(call, stmt.Redirs, s)
		}
		e := r.expander(s)
		waiting := len(r.consumers)
		first := len(r.commands)
		mayFail := e.redirect(stmt.Redirs)
		r.listRedirects(outer, e.state)
		out := r.compound(stmt.Cmd, e.state.alone())
		r.feedConsumers(waiting, r.commands[first:])
		if mayFail {
			out.failed = out.failed.union(s.alone())
		}
		return out
	})
}

func (r *reader) forEach(in states, read func(*state) outcome) outcome {
	var out outcome
	for _, s := range in {
		if !r.spend(stepCost + len(s.vars)/8) {
			return eitherOf(in)
		}
		out = out.union(read(s))
	}
	return out
}

// evaluate reads expansions that start no command of their own.
func (r *reader) evaluate(in states, expand func(*expander)) outcome {
	return r.forEach(in, func(s *state) outcome {
		e := r.expander(s)
		expand(e)
		return either(e.state)
	})
}

// subshell reads what no break, return or local can leave.
func (r *reader) subshell(read func()) {
	outer := r.flow
	r.flow = flow{calls: outer.calls}
	read()
	r.flow = outer
}

func (r *reader) compound(cmd syntax.Command, in states) outcome {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.Block:
		return r.statements(cmd.Stmts, in)
	case *syntax.Subshell:
		r.subshell(func() { r.statements(cmd.Stmts, in) })
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			return r.pipeline(cmd, in)
		}
		return r.andOr(cmd, in)
	case *syntax.IfClause:
		return r.ifClause(cmd, in)
	case *syntax.CaseClause:
		return r.caseClause(cmd, in)
	case *syntax.WhileClause:
		return r.whileLoop(cmd, in)
	case *syntax.ForClause:
		return r.forLoop(cmd, in)
	case *syntax.FuncDecl:
		return r.defineFunction(cmd, in)
	case *syntax.DeclClause:
		return r.evaluate(in, func(e *expander) { e.declaration(cmd) })
	case *syntax.TestClause:
		return r.evaluate(in, func(e *expander) { e.test(cmd.X) })
	case *syntax.ArithmCmd:
		return r.evaluate(in, func(e *expander) { e.arithmetic(cmd.X) })
	case *syntax.LetClause:
		return r.evaluate(in, func(e *expander) { e.arithmetic(cmd.Exprs...) })
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return r.statement(timed(cmd.Stmt), in)
		}
	case *syntax.CoprocClause:
		r.coprocess(cmd, in)
	default:
		r.fail("the command uses syntax that is not followed", "write it as plain Bash")
	}
	return eitherOf(in)
}

// timed puts the program time back before its flags, which the keyword lacks.
func timed(stmt *syntax.Stmt) *syntax.Stmt {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || !isFlag(call.Args[0].Lit()) {
		return stmt
	}
	return withProgram(stmt, call, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "time"}}})
}

func withProgram(stmt *syntax.Stmt, call *syntax.CallExpr, program *syntax.Word) *syntax.Stmt {
	changed := *stmt
	changed.Cmd = &syntax.CallExpr{Assigns: call.Assigns, Args: slices.Concat([]*syntax.Word{program}, call.Args)}
	return &changed
}

func (r *reader) coprocess(clause *syntax.CoprocClause, in states) {
	if clause.Name != nil {
		// Bash takes a name only before a compound command; the parser also
		// takes the first word of a pipeline for one.
		_, block := clause.Stmt.Cmd.(*syntax.Block)
		_, subshell := clause.Stmt.Cmd.(*syntax.Subshell)
		if !block && !subshell {
			r.fail("the coproc can be read in two ways", "put its command in { …; }")
		}
		r.evaluate(in, func(e *expander) { e.join(clause.Name, unquoted) })
	}
	if call, ok := clause.Stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		if first, ok := call.Args[0].Parts[0].(*syntax.Lit); ok && strings.Contains(first.Value, "=") {
			r.fail("the coproc starts with an assignment", "put its command in { …; }")
		}
	}
	outer := r.surroundings
	r.stdin = &stream{obscured: true}
	r.stdout = nil
	r.subshell(func() { r.statement(clause.Stmt, in) })
	r.surroundings = outer
}

func isPipe(cmd *syntax.BinaryCmd) bool {
	return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll
}

// chain lists the operators of a pipeline or an and-or list from the left. The
// parser nests them, and a long list must not count as a deep one.
func chain(last *syntax.BinaryCmd) []*syntax.BinaryCmd {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(link) != isPipe(last) || left.Negated || len(left.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		links = append(links, link)
	}
}

func (r *reader) andOr(cmd *syntax.BinaryCmd, in states) outcome {
	links := chain(cmd)
	out := r.statement(links[0].X, in)
	for _, link := range links {
		surelyRuns := link.Op == syntax.AndStmt && len(out.failed) == 0
		if !surelyRuns {
			r.stdout.obscure()
		}
		if link.Op == syntax.AndStmt {
			out = outcome{failed: out.failed, stayed: out.stayed}.union(r.statement(link.Y, out.ok.or(in)))
		} else {
			out = outcome{ok: out.ok}.union(r.statement(link.Y, out.notOK().or(in)))
		}
	}
	return out
}

func (r *reader) pipeline(cmd *syntax.BinaryCmd, in states) outcome {
	links := chain(cmd)
	return r.forEach(in, func(s *state) outcome {
		outer := r.surroundings
		defer func() { r.surroundings = outer }()
		stage := links[0].X
		for _, link := range links {
			r.stdout = &stream{}
			r.subshell(func() { r.statement(stage, s.alone()) })
			r.stdin = r.stdout
			stage = link.Y
		}
		r.stdout = outer.stdout
		// The last stage runs in the shell itself under lastpipe, and in zsh.
		return eitherOf(s.alone().union(r.statement(stage, s.alone()).all()))
	})
}
