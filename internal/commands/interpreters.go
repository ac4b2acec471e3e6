package commands

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// interpreters run code that toolgate does not read.
func interpreters() map[string]*program {
	interpreter := func(listed flags) *program {
		return &program{flags: listed, files: interprets, complete: true, flagsFirst: true, interprets: true}
	}
	return map[string]*program{
		"python pypy": interpreter(flags{pattern: "-c -m", text: "-W -X"}),
		"node nodejs": interpreter(flags{
			pattern: "-e --eval", text: "--env-file --input-type", runs: "-r --require --import --loader",
		}),
		"perl":     interpreter(flags{pattern: "-e -E", attached: "-i -M -m -I -F -C -x"}),
		"ruby":     interpreter(flags{pattern: "-e", attached: "-i -F -W -x", text: "-r -I -C"}),
		"php":      interpreter(flags{pattern: "-r -R", script: "-f", text: "-d -c"}),
		"lua":      interpreter(flags{pattern: "-e", text: "-l"}),
		"fish csh": interpreter(flags{pattern: "-c --command"}),
	}
}

func interprets(v *Invocation) {
	for _, f := range v.flags {
		if f.role == pattern {
			v.addLiterals(f.value.Text)
		}
	}
	if v.runsInput() {
		v.addLiterals(v.Stdin)
	}
	loopsOverFiles := v.has("-p", "-n") && v.has("-e", "-E")
	rewrites := loopsOverFiles && v.has("-i")
	for _, o := range v.afterPattern() {
		switch {
		case rewrites:
			v.addIncidental(o.Word, Writes)
		case loopsOverFiles:
			v.add(o.Word, Reads)
		case !v.Wraps:
			v.addMention(o.Word)
		}
	}
}

// addLiterals finds the files that a one-liner names plainly, as in open('.env').
func (v *Invocation) addLiterals(code string) {
	for {
		start := strings.IndexAny(code, `'"`)
		if start < 0 {
			return
		}
		before := code[:start]
		literal, after, _ := strings.Cut(code[start+1:], code[start:start+1])
		code = after
		if access := accessByCall(before, after); access != Opens {
			v.add(shell.Word{Text: literal}, access)
		} else if strings.Contains(literal, "/") && strings.HasSuffix(before, "(") {
			v.addMention(shell.Word{Text: literal})
		}
	}
}

// accessByCall judges a literal by the code around it.
func accessByCall(before, after string) Access {
	mode := strings.TrimLeft(strings.TrimPrefix(after, ","), ` '"`)
	hasWriteMode := strings.HasPrefix(after, ",") && (strings.HasPrefix(mode, "w") || strings.HasPrefix(mode, "a"))
	endsBefore := func(call string) bool { return strings.HasSuffix(before, call) }
	switch {
	case endsBefore("open(") && hasWriteMode, endsBefore("writeFileSync("), endsBefore("appendFileSync("), strings.HasPrefix(after, ").write_"):
		return Writes
	case endsBefore("open("), endsBefore("readFileSync("), endsBefore("File.read("), strings.HasPrefix(after, ").read_"):
		return Reads
	}
	return Opens
}

// runsInput reports whether an interpreter takes its code from the standard input.
func (v *Invocation) runsInput() bool {
	if slices.ContainsFunc(v.flags, func(f flag) bool { return f.role == pattern || f.role == script }) {
		return false
	}
	return len(v.operands) == 0 || slices.Contains([]string{"-", "/dev/stdin", "/dev/fd/0"}, v.operands[0].Text)
}
