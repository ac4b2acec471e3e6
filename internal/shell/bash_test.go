package shell

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// The stubs are the made-up programs pa, pb and no, the last of which fails.
// Each appends its folder and words to a log, in one write.
const stub = `#!/bin/sh
line="$PWD"
for word in "${0##*/}" "$@"; do line="$line` + "\x1f" + `$word"; done
printf '%s\036' "$line" >>"$LOG"
[ "${0##*/}" != no ]
`

// realPrograms only start others, or copy their input.
var realPrograms = strings.Fields("bash sh env nice nohup timeout stdbuf xargs find cat")

var (
	sampleWords = strings.Split(`a¦-f¦"b c"¦'d'e¦\g¦""¦$'\x68\151'¦j\`+"\n"+`k¦{l,m}n¦{1..3}¦{a,{b,c}d}¦{a}b,c}¦~¦~/o¦"$HOME"¦$PWD¦`+
		`$x¦"$x"¦$y¦"$y"z¦$x$y¦${x:-u v}¦"${y:+w}"¦${y-"q r"}¦${x:=s}¦${x%b*}¦${x#?}¦${x/a/c}¦${x:1:2}¦${x^^}¦${#x}¦"$@"¦$*¦"$*"¦$1¦"$2"¦"${@:2}"¦`+
		`"${z[@]}"¦${z[1]}¦"a${z[*]}"¦$z¦$(echo t u)¦"$(printf '%s-' a b)"¦`+"`echo v`"+`¦$((1+1))¦a:b¦a#b¦"\$x\a"¦"$(pwd)"¦$x{a,b}¦a\\¦"\\\`+"\n"+`"`, "¦")
	samplePrograms = strings.Split(`pa¦pb¦pa¦no¦"p"a¦\pb¦$p¦"$p"¦{pa,w}¦$(echo pb)¦${none:-pa}¦f¦command pa¦env x=e pb¦nice -n 1 pa¦`+
		`timeout -s INT 9 pb¦stdbuf -oL pa¦x=t pa¦x=t f¦env -S 'pa s'¦echo i j | xargs pa¦echo i | xargs -I% pb %¦sh -c 'pa "$@" $x' sh`, "¦")
	sampleChanges = strings.Split(`x=W¦y=W¦x+=W¦export x=W¦declare y=W¦local x=W¦local y¦z=(W W)¦z+=(W)¦z[1]=W¦p=pb¦unset x¦x=¦IFS=:¦unset IFS¦`+
		`read x <<<W¦printf -v y %s W¦set -- W W¦shift¦((x=2))¦let y=3¦cd "$HOME"¦cd "$HOME/sub"¦break¦continue¦return¦exit¦break 2¦`+
		`readonly y¦declare -n r=x; r=W¦declare -u x¦x=W y=$x¦unset -f f¦trap 'pa $x' EXIT¦set -a¦declare -g x=W¦x="a b:c"`, "¦")
	sampleForms = strings.Split("C; C¦C\nC¦C; C; C¦C && C¦C || C¦{ C; } | { C; }¦( C )¦{ C; }¦! { C; }¦time { C; }¦if C; then C; else C; fi¦"+
		"for x in W W; do C; done¦for y; do C; done¦for ((i=0;i<2;i++)); do C; done¦until pa; do C; done¦while C; do C; break; done¦"+
		"case W in a) C;& b*) C;; *) C;; esac¦g() { C; }; g W¦pa \"$( C )\"¦y=$( C )¦cat <( C )¦[[ -n $( C ) ]]¦pa ${x:-$( C )}¦"+
		"eval Q¦bash -c Q sh W¦bash <<<Q¦printf %s Q | bash¦source <(printf %s Q)¦{ C; } <missing¦{ C # c \\\nC; }¦"+
		"find . -maxdepth 0 -exec bash -c Q \\;¦{ cat <<E\n'$( C )'\nE\n}", "¦")
)

type generator struct{ *rand.Rand }

func (g generator) pick(from []string) string {
	return from[g.IntN(len(from))]
}

var hole = regexp.MustCompile(`\b[CQW]\b`)

func (g generator) command(depth int) string {
	form := g.pick(samplePrograms) + " W W"
	switch {
	case depth > 0 && g.IntN(5) > 0:
		form = g.pick(sampleForms)
	case g.IntN(5) < 2:
		form = g.pick(sampleChanges)
	}
	return hole.ReplaceAllStringFunc(form, func(kind string) string {
		switch kind {
		case "C":
			return g.command(depth - 1)
		case "Q":
			return quote([]Word{{Text: g.command(depth - 1)}})[1:]
		}
		return g.pick(sampleWords)
	})
}

// sandbox is a home folder, with a PATH of stubs.
type sandbox struct{ home, bash string }

func newSandbox(t *testing.T) sandbox {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	check(os.Mkdir(filepath.Join(home, "sub"), 0o700))
	check(os.Mkdir(filepath.Join(home, "bin"), 0o700))
	for _, name := range []string{"pa", "pb", "no"} {
		check(os.WriteFile(filepath.Join(home, "bin", name), []byte(stub), 0o700)) //nolint:gosec // a program
	}
	for _, name := range realPrograms {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Skip("needs " + name)
		}
		check(os.Symlink(program, filepath.Join(home, "bin", name)))
	}
	return sandbox{home, filepath.Join(home, "bin", "bash")}
}

// run gives the folder and words of each stub that Bash ran.
func (s sandbox) run(t *testing.T, text string, n int) [][]string {
	t.Helper()
	log := filepath.Join(s.home, fmt.Sprint("log", n))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	bash := exec.CommandContext(ctx, s.bash, "-c", text) //nolint:gosec // made-up programs
	bash.Dir = s.home
	bash.Env = []string{"HOME=" + s.home, "PATH=" + filepath.Join(s.home, "bin"), "LOG=" + log}
	_, _ = bash.CombinedOutput() // a text may fail
	logged, _ := os.ReadFile(log)
	var ran [][]string
	for line := range strings.SplitSeq(string(logged), "\x1e") {
		if line != "" {
			ran = append(ran, strings.Split(line, "\x1f"))
		}
	}
	return ran
}

// covers reports whether a listed command stands for one that ran.
func (s sandbox) covers(c *Command, ran []string) bool {
	if c.Program != ran[1] {
		return false
	}
	spell := func(text, unknown string) string {
		return strings.NewReplacer(Home, s.home, Start, s.home, Unknown, unknown).Replace(text)
	}
	pattern := spell(regexp.QuoteMeta(c.Dir), "[^\x1f]*") + "\x1f" + c.Program
	for _, arg := range c.Args {
		if arg.Splits { // its known parts may land in any word
			pattern += "(\x1f" + spell(regexp.QuoteMeta(arg.Text), ".*") + ")"
			if strings.Trim(arg.Text, Unknown) == "" {
				pattern += "?"
			}
			continue
		}
		pattern += "\x1f" + spell(regexp.QuoteMeta(arg.Text), "[^\x1f]*")
	}
	return regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.Join(ran, "\x1f"))
}

func TestBashRunsNothingUnseen(t *testing.T) {
	s := newSandbox(t)
	const texts = 300
	var compared, unreadable int
	for seed := range texts {
		g := generator{rand.New(rand.NewPCG(uint64(seed), 1))}
		text := `p=pa x=ab y='c d' z=(e 'f g'); set -- h 'i j'; f() { pb "$@" $x; y=f; }; ` + g.command(3) + "\npa $x \"$y\" \"$@\""
		commands, err := Read(text)
		if err != nil || slices.ContainsFunc(commands, func(c *Command) bool { return c.RunsUnknown }) {
			unreadable++
			continue
		}
		for _, ran := range s.run(t, text, seed) {
			compared++
			if !slices.ContainsFunc(commands, func(c *Command) bool { return s.covers(c, ran) }) {
				t.Errorf("seed %d: %s\nran %q\nlisted %v", seed, text, ran[1:], named(commands, ran[1]))
				break
			}
		}
	}
	t.Logf("%d texts, %d unreadable, %d commands compared", texts, unreadable, compared)
	if unreadable > texts/5 || compared < texts {
		t.Error("too little was compared")
	}
}
