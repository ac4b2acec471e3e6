package sensitive

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"

	"toolgate.example/toolgate/internal/testutil/secrettest"
)

// quoted writes a JSON string, with needless escapes here and there.
func quoted(source *rand.Rand, text string) string {
	var out strings.Builder
	odds := 1 + source.IntN(40)
	for _, char := range text {
		plain, _ := json.Marshal(string(char))
		switch {
		case char < 0x10000 && source.IntN(odds) == 0:
			fmt.Fprintf(&out, `\u%04x`, char)
		case char == '/':
			out.WriteString(`\/`)
		default:
			out.Write(plain[1 : len(plain)-1])
		}
	}
	return `"` + out.String() + `"`
}

func TestNestedJSONLosesOnlyItsSecret(t *testing.T) {
	d := detector(t, Secrets)
	for seed := range uint64(3000) {
		source := rand.New(rand.NewPCG(seed, 0))
		s := secrettest.Any(seed)
		place := []string{"a\n@\nb", "é😀\t@", `"@"`, `C:\ @`}[source.IntN(4)]
		switch source.IntN(4) {
		case 0:
			s = secrettest.PrivateKey(seed)
		case 1:
			s = secrettest.Secret{Kind: "password", Value: "p4/" + secrettest.Random(source, secrettest.Hex, 14)}
			place = []string{`{"password":"@","a":"b"}`, "A=1\nDB_PASSWORD=@\nB=2"}[source.IntN(2)]
		}
		text := strings.Replace(place, "@", s.Value, 1)
		depth := source.IntN(4)
		for range depth {
			text = `{"text":` + quoted(source, text) + `,"n":"x"}`
		}
		found := d.Find(text)
		if len(found) != 1 || found[0].Value != s.Value {
			t.Fatalf("seed %d: found %+v in %s", seed, found, text)
		}
		got := redacted(d, text)
		for range depth {
			var outer struct{ Text, N string }
			if err := json.Unmarshal([]byte(got), &outer); err != nil || outer.N != "x" {
				t.Fatalf("seed %d: %v in %s", seed, err, got)
			}
			got = outer.Text
		}
		if want := strings.Replace(place, "@", Placeholder(s.Kind, 1), 1); got != want {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

// example makes up a text that an expression matches.
func example(source *rand.Rand, expression *syntax.Regexp) string {
	parts := expression.Sub
	switch expression.Op {
	case syntax.OpLiteral:
		return string(expression.Rune)
	case syntax.OpAnyCharNotNL:
		return "."
	case syntax.OpCharClass:
		var chars []rune
		for i := 0; i < len(expression.Rune); i += 2 {
			for char := expression.Rune[i]; char <= min(expression.Rune[i+1], '~'); char++ {
				chars = append(chars, char)
			}
		}
		return string(chars[source.IntN(len(chars))])
	case syntax.OpAlternate:
		return example(source, parts[source.IntN(len(parts))])
	case syntax.OpRepeat, syntax.OpPlus:
		n := max(expression.Min, min(expression.Max, 12))
		if expression.Op == syntax.OpPlus {
			n = 12
		}
		parts = nil
		for range n {
			parts = append(parts, expression.Sub[0])
		}
	default:
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(example(source, part))
	}
	return text.String()
}

// ruleExamples has made-up tokens of each rule that goes by a token's shape.
func ruleExamples(t *testing.T, source *rand.Rand) (tokens []string) {
	t.Helper()
	var upstream struct{ Rules []ruleSource }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &upstream); err != nil {
		t.Fatal(err)
	}
	kinds := detector(t, Secrets).Kinds()
	t.Logf("%d kinds", len(kinds))
	for _, rule := range append(upstream.Rules, ownRules...) {
		parsed, err := syntax.Parse(rule.Regex, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		if rule.Path != "" || isAnyOf(rule.ID, skippedRules) {
			continue
		}
		part := tokenPart(parsed)
		triggers := rule.triggers(part)
		for range 20 {
			token := example(source, part)
			for _, trigger := range triggers {
				if hasPrefixFold(token[rule.offset:], trigger.word) {
					tokens = append(tokens, token)
				}
			}
		}
	}
	return tokens
}

func TestEachRuleFindsItsWholeToken(t *testing.T) {
	d := detector(t, Secrets)
	tokens := ruleExamples(t, rand.New(rand.NewPCG(1, 0)))
	if len(tokens) < 2000 {
		t.Fatalf("only %d examples: the rules' prefixes are no longer understood", len(tokens))
	}
	for _, token := range tokens {
		checkMarked(t, d, "see («"+token+"»), then")
	}
}

func TestTheFilterMissesNoTrigger(t *testing.T) {
	x := detector(t, Secrets).secrets
	all := make([]*trigger, len(x.triggers))
	for i := range all {
		all[i] = &x.triggers[i]
	}
	source := rand.New(rand.NewPCG(2, 0))
	tokens := ruleExamples(t, source)
	glue := filled(" ", "\n", "", "=", `"`, "_", "é", "x", "PWD: HEX ", "api_key=", "a://b:HEX@c ", "Bearer RANDOM")
	for range 300 {
		text := ""
		for range 3 {
			token := tokens[source.IntN(len(tokens))]
			text += glue[source.IntN(len(glue))] + token[:len(token)-source.IntN(2)]
		}
		plain := search{text: text}
		for at := 0; at < len(text); at = max(at+1, plain.resume) {
			plain.try(all, at)
		}
		if got := x.find(text); !reflect.DeepEqual(got, plain.found) {
			t.Fatalf("%q: got %v, want %v", text, got, plain.found)
		}
	}
}

func TestMatchesAreOrderedInAnyText(t *testing.T) {
	d := detector(t, Classes()...)
	pieces := filled("password", "KEY", "=", ":", " ", "\n", `"`, `'`, `\`, `\n`, `\u00`, `\ud83d`, "41", "RANDOM", "://", "@",
		"a.org", "<", ">", "--", "value", "eyJ", ".", "+1", "4111111111111111", "DE89", "curl -u ", "Authorization", "Bearer ",
		"-----BEGIN PRIVATE"+" KEY-----", "-----END ", "[redacted:a:1]", "\xff", "$", ";", "(",
		"kind: Secret\n", "data:\n ", " |\n ", "machine a.b ", "a:*:b:c:", "<![CDATA[", "<name>", "]", "1→", "- ", secrettest.AWS(1).Value)
	source := rand.New(rand.NewPCG(3, 0))
	for range 100_000 {
		text := ""
		for range source.IntN(12) {
			text += pieces[source.IntN(len(pieces))]
		}
		end := 0
		for _, match := range d.FindUnder(pieces[source.IntN(len(pieces))], text) {
			if match.Start < end || match.End <= match.Start || match.End > len(text) {
				t.Fatalf("%q: %+v", text, match)
			}
			end = match.End
		}
	}
}
