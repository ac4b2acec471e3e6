package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	var variables, functions strings.Builder
	for i := range maxVariables + 1 {
		fmt.Fprintf(&variables, "v%d=1;", i)
	}
	for i := range 40 {
		fmt.Fprintf(&functions, "f%d() { f%d; f%[2]d; };", i, i+1)
	}
	for name, c := range map[string]struct{ text, cause string }{
		"size":       {repeat("a", MaxBytes+1), "longer than"},
		"commands":   {repeat("program;", MaxCommands+1), "more than 65536 commands"},
		"variables":  {variables.String(), "variables"},
		"braces":     {"p " + repeat("{a,b}", 40), "expand"},
		"sequences":  {"p " + repeat("{1..64}", 3), "braces"},
		"open":       {"p " + repeat("{", 100_000), "too much"},
		"doubling":   {"x=ab;" + repeat("x=$x$x;", 60), "too much"},
		"arrays":     {"x=(a);" + repeat(`x+=("${x[@]}");`, 60), "too much"},
		"functions":  {functions.String() + "f0", "too much"},
		"eval":       {repeat("eval ", 200) + "p", "deeply"},
		"own eval":   {`x='eval $x'; eval $x`, "deeply"},
		"wrappers":   {repeat("sudo ", 200) + "p", "deeply"},
		"subshells":  {repeat("( ", MaxBytes/2), "deeply"},
		"arithmetic": {repeat("(", MaxBytes), "deeply"},
		"negations":  {"[[ " + repeat("! ", MaxBytes/4), "deeply"},
		"defaults":   {repeat("${a:-", MaxBytes/5), "deeply"},
		"outputs":    {repeat("$(", MaxBytes/2), "deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Read(c.text); err == nil || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("got %v, want %q", err, c.cause)
			}
		})
	}
}

func TestLongIsNotDeep(t *testing.T) {
	for _, link := range []string{" && ", " | ", "\n"} {
		if got := len(mustRead(t, strings.Repeat("p a"+link, 5000)+"p")); got != 5001 {
			t.Errorf("%q: %d commands", link, got)
		}
	}
	mustRead(t, "cat >f <<'E'\n"+strings.Repeat("((( {{{ $(\n", MaxBytes/12)+"E")
}

func FuzzRead(f *testing.F) {
	for _, seed := range slices.Concat(sampleWords, samplePrograms, sampleChanges, sampleForms) {
		f.Add(seed)
	}
	for name := range wrappers {
		f.Add(name + " -c a b")
	}
	f.Add(`parallel p {.} ::: a; fd -x p; git -c alias.a=b a; python -m p; alias a=b; pushd a; popd; echo -e 'a\n' | sh`)
	f.Fuzz(func(t *testing.T, text string) {
		commands, err := Read(text)
		if err != nil && commands != nil {
			t.Fatal("commands beside an error")
		}
		for _, c := range commands {
			if hasMark(c.Program) || c.Dir == "" {
				t.Fatalf("program %q in %q", c.Program, c.Dir)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, line := range map[string]string{
		"commands": `cd /srv/app && FOO=1 timeout 60 go test ./... 2>&1 | grep -v "no test files" >"$HOME/out.txt"; git status --short` + "\n",
		"branches": `for f in a.go b.go; do if [ -f "$f" ]; then n=$(wc -l <"$f"); echo "$f: $n"; fi; done` + "\n",
		"document": "cat >notes.md <<'EOF'\n" + strings.Repeat("A line of the file, with $(no) command in it.\n", 20) + "EOF\n",
	} {
		for _, kib := range []int{10, 100} {
			text := strings.Repeat(line, kib<<10/len(line))
			b.Run(fmt.Sprintf("%s/%dKiB", name, kib), func(b *testing.B) {
				for b.Loop() {
					if _, err := Read(text); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(text))*1024, "µs/KiB")
			})
		}
	}
}

func TestMergedStatesForgetWhatDiffers(t *testing.T) {
	var branches strings.Builder
	for i := range maxStates + 1 {
		fmt.Fprintf(&branches, "%d) x=v%[1]d;; ", i)
	}
	expect(t, arguments, map[string]string{
		"x=a; y=b; case $1 in " + branches.String() + "esac; p $y $x": "p b a | p b …",
	})
}
