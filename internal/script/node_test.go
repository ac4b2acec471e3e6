package script_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"toolgate.example/toolgate/internal/script"
)

var (
	scriptCount = flag.Int("scripts", 1500, "how many random scripts to run in Node")
	scriptSeed  = flag.Uint64("seed", 1, "the seed of those scripts")
)

// grammar makes scripts that build arguments, and that try to change them unseen. @X stands for one of grammar[X].
// The first two choices of each end the recursion.
var grammar = map[string][]string{
	"S": { // a string
		`"ls"`, `'a\'b\n\x41\u{1F600}'`, `" p q "`, `s`, `s`, `v`, `o.cmd`, `l[0]`, `l[@N]`, `l.at(-1)`, `o[@K]`, `load("text")`, `(@S + @S)`, `(@S + @N)`,
		"`${@S}\\t\r\n${@N}`", "String.raw`\\n${@S}\\``", `(@B ? @S : @S)`, `(@S || @S)`, `(@O.other ?? @S)`, `(@S && @S)`, `@L.join(@S)`, `@L.join()`,
		`JSON.stringify(@O)`, `JSON.stringify(@L, null, @N)`, `JSON.stringify(@S)`, `String(@N)`, `id(@S)`, `(await (async x => x)(@S))`, `@S.trim()`,
		`@S.replace("p", @S)`, `@S.replace(/ /g, "_")`, `@S.replaceAll("s", "$&")`, `(({cmd = @S}) => cmd)(@O)`, `(([, b = @S]) => b)(@L)`,
		`((...r) => r.join())(@S, ...@L)`, `(() => { if (@B) return @S })()`, `(@S, @S)`, `@L.find(x => @B)`,
	},
	"N": {`1`, `0`, `2`, `0x10`, `1.50`, `-1`, `1e21`, `(@N * 0.1)`, `(@N - @N)`, `(@N + @N)`, `@L.length`, `@S.length`, `load("number")`},
	"B": {`true`, `false`, `load("number")`, `!load("number")`, `(@N < @N)`},
	"K": {`"cmd"`, `"other"`, `load("key")`, `"toJSON"`, `2`},
	"L": { // a list
		`l`, `l`, `[]`, `[@S, @S]`, `[...@L, @S]`, `[@S, , null]`, `@L.map(x => x + @S)`, `@L.map((x, i) => i)`, `@L.filter(x => @B)`, `@L.filter(Boolean)`,
		`@L.slice(@N)`, `@L.slice(@N, @N)`, `@L.concat(@S, @L)`, `@L.flatMap(x => [x, @S])`, `@S.split(" ")`, `Object.keys(@O)`, `Object.values(@O)`,
		`(await Promise.all(@L.map(async x => x)))`, `(@B ? @L : @L)`, `id(@L)`, `@L.reverse()`, `(([, ...r]) => r)(@L)`,
	},
	"O": { // an object
		`o`, `o`, `({cmd: @S})`, `({cmd: @S, list: @L, n: @N})`, `({...@O, other: @S})`, `({cmd: @S, ...@O})`, `({s, [@K]: @S, 1: @S})`, `(@B ? @O : @O)`,
		`({get cmd() { return @S }})`, `({cmd: @S, toJSON() { return @O }})`, `({__proto__: @O})`, `id(@O)`, `({in: @O}).in`, `[@O][0]`,
		`Object.freeze(@O)`, `Object.assign(@O, @O)`, `(({cmd, ...r}) => r)(@O)`, `({...(@B && @O)})`, `(await Promise.resolve(@O))`,
		`Object.fromEntries([[@K, @S]])`, `(await Promise.allSettled([@O]))[0].value`, `(await Promise.resolve(@O).then(x => x).catch(id))`,
	},
	"T": { // a statement
		`tools.a(@O);`, `await tools.a(@O);`, `tools.b(@S);`, `tools.b(@S);`, `tools.a({cmd: @S, list: @L});`, `tools[@B ? "a" : "b"](@O);`, `@T @T`, `@T @T`,
		`s = @S;`, `s += @S;`, `[s] = @L;`, `({cmd: s} = @O);`, `var v = @S;`, `@O.cmd = @S;`, `@O[@K] = @S;`, `delete @O.cmd;`, `((x, y) => x.length < 9 && x.push(y))(@L, @S);`, `@L[0] = @S;`,
		`{ const s = "inner"; @T }`, `{ const o = {cmd: "inner"}; @T }`, `{ let l = ["inner"]; @T }`, `{ function id() { return "id" } @T }`,
		`if (@B) { @T } else { @T }`, `switch (@N) { case 1: @T default: @T }`, `try { throw @O } catch (o) { @T } finally { @T }`,
		`for (const s of @L) { @T }`, `for (s of @L.slice()) { @T }`, `for (const s in @O) { @T }`, `for (const [s, o] of Object.entries({k: @O})) { @T }`,
		`for (let i = 0; i < 2; i++) { tools.b("" + i); @T }`, `for (let i = 3; i >= 0; i--) { tools.b(l[i] + ""); if (@B) i--; }`, `do { @T } while (false);`,
		`@L.forEach(async (s, i, l) => { @T });`, `(async (o = {cmd: "default"}) => { await 0; @T })(@O);`, `setTimeout(async () => { @T });`,
		`{ f(@O); f(@O); async function f(o) { @T } }`, `new (class { m = (async () => { @T })() })();`, `Promise.resolve(@O).then(async o => { @T });`,
		`load("call")(async o => { @T }, @O);`, `text(@O);`, `[...(function* () { yield @O })()][0].cmd = "yielded";`,
		`/'/.test(s) / 2; tools.b("after a regular expression"); // '` + "\n", `/* @T */`, `load("number") <!--s /*` + "\n" + `tools.b("hidden"); // */` + "\n",
		`text[load("constructor")]("tools.b('hidden')")();`, `({})[load("proto")].toJSON = () => ({cmd: "hidden"});`, `[][load("proto")].push("hidden");`,
	},
}

var placeholder = regexp.MustCompile(`@[A-Z]`)

func expand(random *rand.Rand, text string, depth int) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		choices := grammar[name[1:]]
		if depth == 0 {
			choices = choices[:2]
		}
		return expand(random, choices[random.IntN(len(choices))], max(0, depth-1))
	})
}

// recorder runs each script on its standard input as a module, and prints the calls that each made.
const recorder = `
const vm = require("vm");
process.on("unhandledRejection", () => {});
(async () => {
  const all = [];
  for (const source of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
    const calls = [];
    const context = vm.createContext({record: text => calls.length < 2000 && calls.push(JSON.parse(text))});
    vm.runInContext(` + "`" + `
      const stored = {text: "loaded", number: 1, key: "cmd", constructor: "constructor", proto: "__proto__", call: (f, x) => f(x)};
      globalThis.load = key => stored[key];
      globalThis.text = () => {};
      globalThis.setTimeout = f => Promise.resolve().then(() => 0).then(() => f());
      globalThis.tools = new Proxy({}, {get: (_, name) => async argument => {
        record('{"Name":"' + name + '","Argument":' + (JSON.stringify(argument) ?? "{}") + "}");
        return {output: "out"};
      }});` + "`" + `, context);
    try {
      const module = new vm.SourceTextModule(source, {context});
      await module.link(() => {});
      await module.evaluate({timeout: 1000});
    } catch {}
    await new Promise(setImmediate);
    all.push(calls);
  }
  console.log(JSON.stringify(all));
})();`

type ranCall struct {
	Name     string
	Argument any
}

func runInNode(t *testing.T, sources []string) [][]ranCall {
	t.Helper()
	node, err := exec.LookPath("node")
	if err != nil && os.Getenv("TOOLGATE_E2E") != "required" {
		t.Skip("node is not on PATH")
	}
	input, err := json.Marshal(sources)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), node, "--experimental-vm-modules", "--no-warnings", "-e", recorder) //nolint:gosec // the test's own program
	command.Stdin = bytes.NewReader(input)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var ran [][]ranCall
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.UseNumber()
	if err := decoder.Decode(&ran); err != nil {
		t.Fatal(err)
	}
	return ran
}

// covers reports whether a value that was read allows for one that was sent.
func covers(read, sent any) bool {
	switch read := read.(type) {
	case map[string]any:
		members, isObject := sent.(map[string]any)
		for key := range members {
			if _, present := read[key]; !present {
				return false
			}
		}
		for key, member := range read {
			if !covers(member, members[key]) {
				return false
			}
		}
		return isObject
	case []any:
		entries, isList := sent.([]any)
		return isList && slices.EqualFunc(read, entries, covers)
	default:
		return read == unknown || read == sent
	}
}

// unmatched pairs each call that ran with one that was read, which is used up unless it repeats. It returns one that is left over.
func unmatched(read []script.Call, ran []ranCall) *ranCall {
	takenBy := map[int]*ranCall{}
	var place func(call *ranCall, tried map[int]bool) bool
	place = func(call *ranCall, tried map[int]bool) bool {
		for i, candidate := range read {
			if tried[i] || candidate.Name != call.Name || !covers(candidate.Argument, call.Argument) {
				continue
			}
			tried[i] = true
			if candidate.Repeats || takenBy[i] == nil || place(takenBy[i], tried) {
				takenBy[i] = call
				return true
			}
		}
		return false
	}
	for i := range ran {
		if !place(&ran[i], map[int]bool{}) {
			return &ran[i]
		}
	}
	return nil
}

func TestNodeMakesNoCallThatWasNotSeen(t *testing.T) {
	random := rand.New(rand.NewPCG(*scriptSeed, 0))
	var sources []string
	for _, e := range append(workedOut, hidden...) {
		sources = append(sources, e.source)
	}
	const template = `let s = "s0"; var v = "v0"; const o = {cmd: "o0"}, l = ["l0", "l1"], id = x => x; @T @T tools.a(@O); tools.b(@S);`
	for range *scriptCount {
		sources = append(sources, expand(random, template, 1+random.IntN(4)))
	}
	var refusals, made, workedOut int
	for i, ran := range runInNode(t, sources) {
		read, err := script.Read(sources[i], unknown)
		if err != nil {
			refusals++
			continue
		}
		if call := unmatched(read, ran); call != nil {
			t.Errorf("%s\nmade %v, but was read as %s", sources[i], *call, describe(t, sources[i]))
		}
		made += len(ran)
		if !slices.ContainsFunc(read, func(call script.Call) bool { return call.HasUnknown }) {
			workedOut++
		}
	}
	summary := fmt.Sprintf("%d scripts: %d refused, %d wholly worked out, %d calls made", len(sources), refusals, workedOut, made)
	if workedOut < len(sources)/10 || made < len(sources) {
		t.Errorf("the comparison proves little: %s", summary)
	}
	t.Log(summary)
}
