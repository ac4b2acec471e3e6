package shell

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func mustRead(t *testing.T, text string) []*Command {
	t.Helper()
	commands, err := Read(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return commands
}

// named gives the commands of one program.
func named(commands []*Command, program string) []*Command {
	return slices.DeleteFunc(slices.Clone(commands), func(c *Command) bool { return c.Program != program })
}

// expect compares, for each text, the set of what describe says of the program "p".
func expect(t *testing.T, describe func(*Command) string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		commands, err := Read(text)
		var got []string
		for _, c := range named(commands, "p") {
			got = append(got, describe(c))
		}
		slices.Sort(got)
		if joined := strings.Join(slices.Compact(got), " | "); joined != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, joined, err, want)
		}
	}
}

func arguments(c *Command) string {
	return "p" + strings.TrimPrefix(c.String(), c.Path.String())
}

func TestWords(t *testing.T) {
	expect(t, arguments, map[string]string{
		`\p "a b" 'c'd \e ""`:                                  `p 'a b' cd e ''`,
		"p --fo\\\nrce $'\\x2d\\146' $\"x\"":                   `p --force -f x`,
		`{p,a} b{1..3} {x} {a,{b,c}}d {1..999}`:                `p a b1 b2 b3 {x} ad bd cd …`,
		`p ~ ~/a "~" $HOME/b "${HOME}" $PWD of=~`:              `p ~ ~/a ~ ~/b ~ $PWD of=~`,
		`p $CODEX_HOME/x ${HOME%/}`:                            `p ~/.codex/x ~`,
		`p $x a"$(q)"b $((1+2))`:                               `p … a…b …`,
		`"$VENV/bin/p" a`:                                      `p a`,
		`$(npm bin)/p a`:                                       `p a`,
		`$(which p) a; "$(command -v p)" b`:                    `p a | p b`,
		`${P:-p} a`:                                            `p a`,
		`$(echo p a) $(printf '%s ' b c)`:                      `p a b c`,
		`x=a/b.c; p ${x##*/} ${x%.*} ${x/b/z} ${x:2:1} ${x^^}`: `p b.c a/b a/z.c b A/B.C`,
		"q # a \\\np":                                          "p",
		"p a\\\\\\\nb":                                         `p a\b`,
		"q a\r#; p":                                            "p",
	})
}

func TestPlacesOfCommands(t *testing.T) {
	cases := map[string]string{}
	for _, text := range []string{
		`q; p`, `q && p`, `q || p`, `q | p`, `p &`, `(p)`, `{ p; }`, `! p`, `time p`, `time -- p`, `coproc p`, `coproc n { p; }`,
		`x=$(p)`, "q `p`", `q >$(p)`, `q ${x:-$(p)}`, `x=1; q ${x:-$(p)}`, `q ${x/$(p)/b}`, `q $(($(p)))`, `(($(p)))`,
		`[[ -n $(p) ]]`, `case $(p) in a) ;; esac`, `case a in $(p)) ;; esac`, `x=($(p))`, `x[$(p)]=1`, `q <(p)`, `q >(p)`,
		"q <<E\n$(p)\nE", `q <<<$(p)`, `f() { p; }`, `f() { q; } && p`, `alias a=p`, `trap p EXIT`, `exit; p`,
		`while p; do q; done`, `for ((;;)); do p; done`, `select x in a; do p; done`, `q "${x:-'$(p)'}"`,
		`bash -euo pipefail -c p`, `sh -ce p`, `zsh -lc -- p`, `eval p`, `bash <<<p`, "sh <<'E'\np\nE", `echo p | sh`,
		`printf '%s\n' p | sudo bash -s`, "cat <<E | sh\np\nE", `source <(echo p)`, `. /dev/stdin <<<p`, `bash < <(echo p)`,
		`PS4='$(p)'`, `GIT_EDITOR=p git commit`, `git -c core.pager=p log`, `git config alias.x '!p'`, `hash -p /bin/p q; q`,
	} {
		cases[text] = "p"
	}
	expect(t, arguments, cases)
}

func TestWrappers(t *testing.T) {
	cases := map[string]string{}
	for _, text := range []string{
		`sudo -Eu root X=1 p -a`, `sudo --user root -- p -a`, `doas -u x p -a`, `su root -c 'p -a'`, `su - -c 'p -a'`,
		`env -i -u X Y=1 p -a`, `env -S 'X=1 p' -a`, `env $(cat f) p -a`, `command -p p -a`, `builtin eval p -a`, `exec -a n p -a`,
		`nohup nice -n 5 ionice -c3 setsid stdbuf -oL p -a`, `nice -5 p -a`, `/usr/bin/time -f %e p -a`, `timeout --sig KILL 5 p -a`,
		`chroot /x p -a`, `flock -w 1 f p -a`, `flock f -c 'p -a'`, `watch -n1 'p -a'`, `busybox p -a`, `script -qc 'p -a' f`,
		`script f -c 'p -a'`, `strace -f -o f p -a`, `ssh -p 22 h -t p -a`, `npx -y p@1 -a`, `npm exec -- p -a`, `pnpm dlx p -a`,
		`uv run --with x p -a`, `poetry run p -a`, `bundle exec p -a`, `python3.12 -u -m p -a`, `git -c alias.x='!p' x -a`,
		`git submodule foreach --recursive 'p -a'`, `git rebase main -x 'p -a'`, `git bisect run p -a`, `echo -a | xargs p`,
		`xargs -I% p % <<<-a`, `parallel -j2 p ::: -a`, `docker compose exec -T web p -a`, `kubectl exec pod -- p -a`,
		`sh -c 'p "$@"' sh -a`, `sh -c '$0 $1' p -a`, `f() { "$@"; }; f p -a`, "alias x=p\nx -a",
	} {
		cases[text] = "p -a"
	}
	cases[`q | xargs -0 -n1 p -a`] = "p -a …"
	cases[`find a b -name x -exec p {} + -ok p -a \;`] = "p -a | p a/… | p b/…"
	expect(t, arguments, cases)
}

func TestDataIsNoCommand(t *testing.T) {
	expect(t, arguments, map[string]string{
		`git commit -m "p; p"`: "",
		"git commit -m \"$(cat <<'EOF'\nit's `p` $(p) :)\nEOF\n)\"": "",
		"python <<'E'\n$(p)\nE": "",
		`echo p > f # ; p`:      "",
		`command -v p`:          "",
		`bash p; source p`:      "",
		`bash -n -c p`:          "",
	})
}

func TestVariables(t *testing.T) {
	expect(t, arguments, map[string]string{
		`x="a b"; p $x "$x"`:                                   `p a b 'a b'`,
		`export x=a; x+=b; declare y=$x; p $y`:                 `p ab`,
		`x=(p "a b"); x+=(c); "${x[@]}"`:                       `p 'a b' c`,
		`x=a; x=b p $x; p $x`:                                  `p a`,
		`x=a; (x=b); x=c & p $x`:                               `p a`,
		`x=a; if q; then x=b; fi; p $x`:                        `p a | p b`,
		`true && x=a && y=b; p $x $y`:                          `p a b`,
		`x=a; q && x=b; p $x`:                                  `p a | p b`,
		`x=a; while q; do p $x; x=b; done`:                     `p a | p b`,
		`for x in a b; do p $x; done`:                          `p a | p b`,
		`x=a; for y in 1; do x=b; q && break; x=c; done; p $x`: `p b | p c`,
		`x=a; f() { local x=b; }; f; p $x`:                     `p a`,
		`x=a; f() { x=b; }; f; p $x`:                           `p b`,
		`x=a; read x; p $x`:                                    `p …`,
		`x=a; ((x++)); p $x`:                                   `p …`,
		`x=a; declare -n y=x; y=b; p $x`:                       `p …`,
		`x=a; trap 'x=b' DEBUG; p $x`:                          `p …`,
		`IFS=:; x=a::b; p $x`:                                  `p a '' b`,
		`x=a sh -c 'p $x'`:                                     `p a`,
		`set -- a b; shift; p "$@"`:                            `p b`,
	})
}

func TestFolders(t *testing.T) {
	expect(t, func(c *Command) string { return Show(c.Dir) }, map[string]string{
		`p`:                       "$PWD",
		`cd a/./b && cd .. && p`:  "$PWD/a",
		`cd ..; p`:                "$PWD/..",
		`cd; p`:                   "~",
		`cd /a || exit; p`:        "/a",
		`cd /a || q; p`:           "$PWD | /a",
		`q && cd /a; p`:           "$PWD | /a",
		`(cd /a); p`:              "$PWD",
		`cd "$x"/a; p`:            "…/a",
		`pushd /a; cd b; popd; p`: "$PWD",
		`cd /a; cd /b; cd -; p`:   "/a",
		`env -C /a sudo -D b p`:   "/a/b",
	})
}

func TestRedirectsAndEnvironment(t *testing.T) {
	expect(t, func(c *Command) string {
		var facts []string
		for _, redirect := range c.Redirects {
			arrow := map[bool]string{true: ">", false: "<"}[redirect.Write]
			facts = append(facts, arrow+redirect.Path.String())
		}
		for _, variable := range c.Env {
			facts = append(facts, variable.Name+"="+variable.Value.String())
		}
		return strings.Join(append(facts, strings.Fields(Show(c.Stdin))...), " ")
	}, map[string]string{
		`p <a >>b 2>&1 >&c`:              "<a >b >c",
		`{ sudo p >a; } 2>b`:             ">b >a",
		`exec 3>a; p`:                    ">a",
		`x=1; export y=2; z=3 env w=4 p`: "w=4 y=2 z=3",
		`PATH=/a; p`:                     "PATH=/a",
		"p <<E\na $x\nE":                 "a …",
		`echo a | p`:                     "a",
	})
}

func TestShellThatRunsUnknownText(t *testing.T) {
	for _, text := range []string{
		`p | sh`, `p | tee f | gunzip | sudo -E bash -s -- a`, `bash <(p)`, `sh -c "$(p)"`, `eval "$(p)"`, `x=$(p); eval "$x"`,
		`source <(p)`, `bash <<<"$(p)"`, `p > >(sh)`, `p | tee >(sh)`, `(p; q) | { sh; }`, `p | xargs -0 sh -c`, `echo "$(p)" | sh`,
		`p | while read -r x; do eval "$x"; done`,
	} {
		found := slices.ContainsFunc(mustRead(t, text), func(c *Command) bool {
			return c.RunsUnknown && len(named(sourcesOf(c), "p")) > 0
		})
		if !found {
			t.Errorf("%q: no shell is fed by p", text)
		}
	}
	for _, text := range []string{`bash "$x"`, `bash "$x" a`, `source "$V/bin/activate"`, `p | bash x.sh`, `sh <x.sh`, `bash --version`, `sh <<<"ssh h"`} {
		if slices.ContainsFunc(mustRead(t, text), func(c *Command) bool { return c.RunsUnknown }) {
			t.Errorf("%q: a file counts as unknown text", text)
		}
	}
}

func TestUnreadable(t *testing.T) {
	for _, text := range []string{
		`p "a`, `$x a`, `$(q) a`, `p$x`, `/bin/p? a`, `sudo $x`, `q | xargs env`, `x=p; read x; $x`, `sh -c 'p "'`,
		`x='a[$(p)]'; q $((x))`, `test -v 'a[$(p)]'`, `q ${x@P}`, `BASH_CMDS[q]=/bin/p`, "p\x00", "p " + Home, `q @(a|$(p))`,
		"q \"$\\\n(p)\"", "q <<EF\nE\\\nF\np\nEF", "q $(q <<E\nE)\np\nE\n)", `q ${x:-<(p)}`, `coproc x=1 p`, `compgen -C p`,
	} {
		_, err := Read(text)
		if unreadable, ok := errors.AsType[*Error](err); !ok || unreadable.Cure == "" {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestVectorIsNotExpanded(t *testing.T) {
	commands, err := ReadArgs([]string{"bash", "-lc", `p "$1" *`, "sh", "$(q)"})
	if err != nil || len(commands) != 2 {
		t.Fatal(commands, err)
	}
	p := commands[1]
	if p.String() != "p $(q) *" || p.Args[0].Glob || !p.Args[1].Glob || p.Parent != commands[0] {
		t.Errorf("got %+v", *p)
	}
}

func TestRepeatsAreListedOnce(t *testing.T) {
	if got := named(mustRead(t, `for x in a b c; do p; done`), "p"); len(got) != 1 {
		t.Errorf("got %v, want one p", got)
	}
}

// A rule on pipes looks its sources up among the listed commands.
func TestSourcesAreListed(t *testing.T) {
	for _, text := range []string{
		`q; for x in a; do :; done; q | p`,
		`for x in a; do q; q | p; done`,
		`for x in a; do q; p "$(q)"; done`,
		`f() { q; q | sh; }; f`,
	} {
		commands := mustRead(t, text)
		for _, c := range commands {
			sources := sourcesOf(c)
			for _, arg := range c.Args {
				sources = append(sources, arg.From...)
			}
			for _, source := range sources {
				if !slices.Contains(commands, source) {
					t.Errorf("%q: %v, a source of %v, is not listed", text, source, c)
				}
			}
		}
	}
}

// sourcesOf lists the commands whose output reaches c as its input or script,
// through any number of filters.
func sourcesOf(c *Command) []*Command {
	var found, pending []*Command
	seen := map[*Command]bool{c: true}
	add := func(commands []*Command) {
		for _, command := range commands {
			if !seen[command] {
				seen[command] = true
				pending = append(pending, command)
			}
		}
	}
	add(c.Input)
	add(c.Script)
	for len(pending) > 0 {
		next := pending[0]
		pending = pending[1:]
		found = append(found, next)
		add(next.Input)
		for _, arg := range next.Args {
			add(arg.From)
		}
	}
	return found
}
