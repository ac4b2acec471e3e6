package script_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/script"
)

const unknown = "?"

// describe spells a script's calls, with * after one that repeats.
func describe(t testing.TB, source string) string {
	t.Helper()
	calls, err := script.Read(source, unknown)
	if err != nil {
		return "refused: " + err.Error()
	}
	var lines []string
	for _, call := range calls {
		argument, err := json.Marshal(call.Argument)
		if err != nil {
			t.Fatal(err)
		}
		line := call.Name + strings.ReplaceAll(string(argument), `"`, "'")
		if call.Repeats {
			line += "*"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " ")
}

type example struct{ source, want string }

var workedOut = []example{
	{"// @exec: {\"yield_time_ms\": 1}\ntext(await tools.a({cmd: 'ls', n: 1e3, ok: true}))", `a{'cmd':'ls','n':1000,'ok':true}`},
	{`await tools.a("x\n\u0041\x42\u{43}\ud83d\ude00\q"); tools["b"](); tools?.c?.()`, `a'x\nABC😀q' b{} c{}`},
	{"const d = 'src', cmd = `ls ${d}/` + 1; tools.a({cmd}); tools.a(String.raw`\\n${d}`)", `a{'cmd':'ls src/1'} a'\\nsrc'`},
	{`const base = {w: "/x", c: 1}; tools.a({...base, c: 2, ["k" + 1]: [...[1], 2], u: undefined})`, `a{'c':2,'k1':[1,2],'w':'/x'}`},
	{`const {x, y = "d", ...r} = {x: "1", z: 2}, [p, , ...q] = [3, 4, 5]; tools.a({x, y, r, p, q})`, `a{'p':3,'q':[5],'r':{'z':2},'x':'1','y':'d'}`},
	{`tools.a({c: load("k") ? "x" : "y"}); tools[load("k") ? "b" : "c"]({})`, `a{'c':'x'} a{'c':'y'} b{} c{}`},
	{`tools.a({c: 1, ...(load("k") ? {w: 2} : {})})`, `a{'c':1,'w':2} a{'c':1}`},
	{`for (const c of ["x", "y"]) text(await tools.a({c}))`, `a{'c':'x'} a{'c':'y'}`},
	{`const l = ["x", "y"]; for (let i = 0; i < l.length; i++) tools.a(l[i] + (i + 1))`, `a'x1' a'y2'`},
	{`const l = ["x", "y"]; const r = await Promise.all(l.map(c => tools.a(c))); r.forEach((o, i) => text(l[i] + o.output))`, `a'x' a'y'`},
	{`const l = [["n", "x"]]; const r = await Promise.allSettled(l.map(async ([name, c]) => ({name, ...await tools.a(c)}))); text(r)`, `a'x'`},
	{`for (const [k, v] of Object.entries({b: 1, 2: 2})) tools.a(k + v); for (const k in {z: 1}) tools.a(k)`, `a'22' a'b1' a'z'`},
	{`for (const [i, c] of ["x"].entries()) tools.a(c + i); ["p", "q"].filter(c => load(c)).forEach(c => tools.b(c))`, `a'x0' b'p' b'q'`},
	{`tools.a(["x", "", "y"].filter(Boolean).join(" ") + JSON.stringify({k: ["<\n"]}).length)`, `a'x y13'`},
	{`const run = (c, w = "/") => tools.a({c, w}); await run("x"); await go("y"); async function go(c) { return run(c, ".") }`, `a{'c':'x','w':'/'} a{'c':'y','w':'.'}`},
	{`const q = s => "<" + s.replace(/'/g, "_") + ">"; tools.a(q(" a'b' ".trim()).split("<").slice(1).join())`, `a'a_b_\u003e'`},
	{`const l = [{c: "x"}]; text(await Promise.allSettled(l.map(o => tools.a(o).then(r => ({o, r})))))`, `a{'c':'x'}`},
	{`const o = Object.fromEntries([["k", await tools.a(["x"].map(JSON.stringify).join())]]); text(o[load("k")].trim())`, `a'\'x\''`},
	{`let c = "x"; var d = "y"; tools.a(c + d).then(r => tools.b("z"))`, `a'xy' b'z'`},
	{`const args = {c: "x"}; text(args); store("k", args); text(JSON.stringify(args)); tools.a(args)`, `a{'c':'x'}`},
	{`let r = await tools.a("x"); while (r.session_id) r = await tools.b({id: r.session_id, chars: ""})`, `a'x' b{'chars':'','id':'?'}*`},
	{`const out = []; for (const c of ["x"]) { const r = await tools.a(c); out.push({c, r}) } text(out.map(o => o.c).join("\n"))`, `a'x'`},
	{`const o = {}; for (const [k, c] of [["n", "x"]]) { try { o[k] = await tools.a(c) } catch (e) { text(e.message) } }`, `a'x'`},
	{`text(ALL_TOOLS.filter(t => /tools/i.test(t.name)).map(({name}) => name)); await new Promise(r => setTimeout(r, 5))`, ``},
	{`/* tools.a() */ const o = {tools: "tools.a()"}; text(o.tools); { const tools = [1]; text(tools.map(x => x)) } (tools => tools.a())(o)`, ``},
	{`const n = {}; for (const l of load("k").split("\n")) n[l] = (n[l] || 0) + 1; text(Object.keys(n).map(k => k + n[k]).join())`, ``},
	{`const g = {}, s = load("s"); for (const l of load("k")) { (g[l.k] ??= []).push(l); s[l.k].n++; text(s[l.k].name.trim()) }`, ``},
	{`const l = load("k"), out = []; for (let i = 0; i < l.length; i++) out.push(l[i]); text(l.map((x, i) => out[i]).sort())`, ``},
	{`function walk(n) { n.kids.forEach(k => walk(k)); setTimeout(() => walk(n)) } walk(load("k"))`, ``},
	{`class E extends Error { constructor(m) { super(m); this.m = m } } text(new E("x").m)`, ``},
}

var hidden = []example{
	{`if (false) tools.a("x"); for (const c of []) tools.b("y"); function f(p = tools.c("z")) {}`, `a'x' b'y'* c'z'*`},
	{`({get x() { return tools.a("x") }}); class C { f = tools.b("y"); static { tools.c("z") } [tools.d()]() {} }`, `b'y'* c'z' d{} a'x'*`},
	{`{ function tools() {} } tools.a("x")`, `a'x'`},
	{`function f(p = tools.a("x")) { var tools } f()`, `a'x'`},
	{`let c = "x"; f(); tools.a(c); function f() { c = "y" }`, `a'?'`},
	{`let c = "x"; for (const i of [1, 2]) { tools.a(c); [c] = ["y"] }`, `a'?' a'?'`},
	{`var c = "x"; { var c = "y" } tools.a(c)`, `a'?'`},
	{`const c = "x"; async function f() { await 0; tools.a(d) } f(); const d = "y"`, `a'?'`},
	{`const o = {c: "x"}, p = o; p.c = "y"; tools.a(o)`, `a'?'`},
	{`const o = {c: "x"}; Object.assign(o, {c: "y"}); tools.a({c: o.c})`, `a{'c':'?'}`},
	{`const o = {c: "x"}; try { throw [o] } catch (e) { e[0].c = "y" } tools.a(o)`, `a'?'`},
	{`const o = {c: "x"}; (function (p) { var p; p.c = "y" })(o); tools.a(o)`, `a'?'`},
	{`const l = ["x"]; l.forEach((c, i, all) => { all[0] = "y" }); tools.a(l[0])`, `a'?'`},
	{`const l = ["x"]; (l.push)("y"); tools.a(l.join())`, `a'?'`},
	{`tools.a({c: "x", toJSON: () => ({c: "y"})}); tools.a({get c() { return "y" }}); tools.a({__proto__: {c: "y"}})`, `a'?' a'?' a'?'`},
	{`tools.a({c: "x", [load("k")]: "y"}); tools.a({c: "x", ...load("k")}); tools.a(...load("k"))`, `a'?' a'?' a'?'`},
	{`for (let i = 0; i < 2; i++) { tools.a("x" + i); i-- }`, `a'?'*`},
	{`const f = c => { tools.a(c); f("y") }; f("x")`, `a'x' a'?'*`},
	{`[String].forEach(s => load("f")(s)); tools.a(String.raw` + "`x`)", `a'?'`},
	{`[][load("k")].push("y"); tools.a([][0] ?? "x")`, `a'?' a'x'`},
	{`const JSON = {stringify: () => "y"}; tools.a(JSON.stringify("x"))`, `a'y'`},
	{`tools.a("\ud83d" + "x"); tools.a(1e21 + ""); tools.a((async () => "x")() + "")`, `a'?' a'?' a'?'`},
}

var refused = []string{
	`const t = tools`, `const {a} = tools`, `const f = tools.a; f()`, `tools[load("k")]()`, `tools.a.call(null, {})`, "tools.a`x`",
	`tools.valueOf().a()`, `new tools.a()`, `[1].map(tools.a)`, `({tools})`, `tools.a = 1`, `t\u006fols.a()`, `tools.\u0061()`,
	`globalThis.tools.a()`, `self.tools`, `this.tools.a()`, `(function () { return this })()`, `eval("1")`, `new Function("")`,
	`(() => {}).constructor("")`, `text["constr" + "uctor"]`, `const {constructor: F} = text`, `let F; ({constructor: F} = text)`,
	`import("x")`, `import x from "x"`, `with ({}) {}`, `Reflect.get(text, "x")`, `Object.getPrototypeOf({})`,
	`Object.prototype.toJSON = 1`, `({}).__proto__.c = 1`, `JSON.stringify = () => "x"`, `Object.assign(JSON, {})`, `text = 1`,
	`text[load("k")]("")`, `["x"].map(text[load("k")])`, `let f; f = text[load("k")]; f()`, `({})[load("k")].toJSON = () => 1`,
	`const l = []; l.push(text[load("k")])`, `const {[load("k")]: F} = text; F("")`, `[1].map(() => ({map: text[load("k")]})).at(load("i")).map("")`,
	`load("l").map(() => text[load("k")])[0]("")`, `const o = {}; o.map = f => f(0, load("k")); o.map((x, i) => text[i](""))`,
	`Object.fromEntries([["map", f => f(0, load("k"))]]).map((x, i) => text[i](""))`,
	`(function () { arguments[0].c = 1 })({})`, `tools.a(`,
}

func TestCallsAreWorkedOut(t *testing.T) {
	for _, e := range append(workedOut, hidden...) {
		if got := describe(t, e.source); got != e.want {
			t.Errorf("%s\n got %s\nwant %s", e.source, got, e.want)
		}
	}
}

func TestOtherWaysToToolsAreRefused(t *testing.T) {
	for _, source := range refused {
		if got := describe(t, source); !strings.HasPrefix(got, "refused: ") || !strings.Contains(got, "; ") {
			t.Errorf("%s: got %s, want a refusal with its cure", source, got)
		}
	}
}

// doubling declares v0 to v60, each made of the one before, twice.
func doubling(first, next string) string {
	source := "const v0 = " + first + ";"
	for i := range 60 {
		source += fmt.Sprintf("const v%d = %s;", i+1, strings.ReplaceAll(next, "@", fmt.Sprint("v", i)))
	}
	return source
}

func TestLimits(t *testing.T) {
	for name, source := range map[string]string{
		"size":        strings.Repeat(" ", script.MaxBytes+1),
		"calls":       strings.Repeat("tools.a();", script.MaxCalls+1),
		"parentheses": strings.Repeat("(", 200_000),
		"blocks":      strings.Repeat("{", 30_000),
		"patterns":    "let " + strings.Repeat("[", 400_000),
		"closed":      "let " + strings.Repeat("[", 30_000) + strings.Repeat("]", 30_000) + "= 1",
		"arrows":      strings.Repeat("a=>", 100_000) + "1",
		"classes":     strings.Repeat("class a extends ", 30_000),
		"strings":     doubling(`"x"`, "@ + @"),
		"replacing":   doubling(`"xx"`, `@.replaceAll("x", @)`) + "tools.a(v60)",
		"arrays":      doubling("[1]", "[@, @]") + "tools.a(v60)",
		"spreads":     doubling("[1]", "[...@, ...@]"),
		"JSON":        doubling("[1]", "[@, @]") + "JSON.stringify(v60)",
		"functions":   doubling("() => 1", "() => @() + @()") + "v60()",
	} {
		if got := describe(t, source); !strings.HasPrefix(got, "refused: ") {
			t.Errorf("%s: got %.100s", name, got)
		}
	}
	const busy = `let n = 0; for (let i = 0; i < 200; i++) for (let j = 0; j < 200; j++) for (let k = 0; k < 200; k++) n += i; tools.a("x")`
	if got := describe(t, busy); got != "a'x'" {
		t.Errorf("long loops without calls: %s", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range append(workedOut, hidden...) {
		f.Add(e.source)
	}
	for _, source := range refused {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		got := describe(t, source)
		if again := describe(t, source); again != got {
			t.Errorf("two readings: %s and %s", got, again)
		}
		// Unless the script has a tools of its own, a call before it is always seen.
		got = describe(t, "tools.first();\n"+source)
		if !strings.Contains(source, "tools") && !strings.HasPrefix(got, "first{}") && !strings.HasPrefix(got, "refused: ") {
			t.Errorf("the first call is lost: %s", got)
		}
	})
}

// BenchmarkRead shows the same bytes a second at each size, if time is linear.
func BenchmarkRead(b *testing.B) {
	for _, count := range []int{10, 100, 1000} {
		var source strings.Builder
		for i := range count {
			fmt.Fprintf(&source, "const r%d = await tools.exec_command({cmd: `ls ${%d}`, workdir: '/srv'}); text(r%d.output);\n", i, i, i)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.SetBytes(int64(source.Len()))
			for b.Loop() {
				if _, err := script.Read(source.String(), unknown); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
