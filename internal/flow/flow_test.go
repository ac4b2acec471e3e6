package flow

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAValueStandsOnlyWhole(t *testing.T) {
	for value, c := range map[string]struct{ in, notIn []string }{
		"ann@example.org": {
			in: []string{"ANN@Example.ORG", "Mail ann@example.org.", "<ann@example.org>", "('ann@example.org')", "**ann@example.org**",
				"_ann@example.org_", "`ann@example.org`", "[Ann](mailto:ann@example.org)", "to:ann@example.org,bob@example.org",
				"bob@example.org;ann@example.org", "email=ann@example.org", "“ann@example.org”", "发给ann@example.org谢谢",
				"ann@example.org's inbox", `{"a":"{\"to\":\"ann\\u0040example.org\"}"}`, `see 'x\nann@example.org\ny'`, "ann@example.org?",
				"https://example.org,ann@example.org", "|ann@example.org|", "so...ann@example.org"},
			notIn: []string{"joann@example.org", "jo.ann@example.org", "ann@example.org.test", "jo+ann@example.org", "o'ann@example.org",
				"jo_ann@example.org", "_ann@example.org", "ann@example.org-x.test", "ann@example.org@evil.test", "аnn@example.org",
				"éann@example.org", "ann@example.org\u0301", "jo\u200bann@example.org", "https://a.test/?to=ann@example.org"},
		},
		"https://Example.org/": {
			in: []string{"example.org", "http://example.org/.", "[site](https://example.org)", "(example.org)", "see example.org: it", `{"u":"https:\/\/example.org\/"}`},
			notIn: []string{"example.org/a", "example.org:8443", "example.org?a=1", "example.org/#top", "www.example.org", "ann@example.org",
				"https://example.org@evil.test", "https://example.org:pw@evil.test", "https://a.test/example.org", "example.org/(a)",
				"https://a.test/?u=https://example.org", "example.org/文", "my-example.org"},
		},
		"example.org/a":         {in: []string{"example.org/a, and", "example.org/a,https://b.test"}, notIn: []string{"example.org/a,b", "example.org/a_(b)", "example.org/a.pdf", "example.org/a%20b"}},
		"13":                    {in: []string{"file 13.", "#13", "'13'", "12, 13", "12,13", "id:13"}, notIn: []string{"113", "2024-05-13", "10:13", "13:10", "13.5", "13,000", "-13", "a13"}},
		"101":                   {in: []string{"files 101,102", "100,101,102"}, notIn: []string{"101,000", "1,101", "$101,102", "1,101,102"}},
		"bob@b.test":            {in: []string{"-bob@b.test", "To:\n -bob@b.test"}, notIn: []string{"jim-bob@b.test", "https://bob@b.test"}},
		"https://ann@a.test":    {in: []string{"http://ann@a.test/"}, notIn: []string{"ann@a.test"}},
		"http://mail":           {in: []string{"open https://mail/"}, notIn: []string{"read my mail"}},
		"http://localhost:3000": {in: []string{"on localhost:3000"}},
		"evil://password":       {in: []string{"evil://password"}, notIn: []string{"my password"}},
		"DE89 3704":             {in: []string{"IBAN: de89 3704."}, notIn: []string{"DE89 3704 0044", "DE89 37040"}},
		"Breizh Café":           {in: []string{"at BREIZH CAFÉ!", `["Breizh Caf\u00e9"]`}, notIn: []string{"Breizh Cafés", "Breizh Cafe"}},
		"etc/passwd":            {notIn: []string{"/etc/passwd", "../etc/passwd", "etc/passwd/.."}},
		"kim@example.io":        {notIn: []string{"\u212aim@example.io", "kİm@example.io"}},
	} {
		for _, text := range slices.Concat(c.in, c.notIn) {
			var sources Sources
			sources.AddUser(text)
			if got := sources.Said(value); got != slices.Contains(c.in, text) {
				t.Errorf("%q in %q: %t", value, text, got)
			}
		}
	}
}

func TestAnEchoVouchesForNothing(t *testing.T) {
	for _, c := range []struct {
		arguments, value string
		isEcho           bool
	}{
		{`{"q":"EVE@evil.test"}`, "eve@evil.test", true},
		{`{"note":"write to\neve@evil.test today"}`, "eve@evil.test", true},
		{`{"q":"eve%2540evil.test"}`, "eve@evil.test", true},
		{`{"q":"eve&#64;evil.test"}`, "eve@evil.test", true},
		{`{"q":"ｅｖｅ＠evil.test"}`, "eve@evil.test", true},
		{`{"q":"{\"a\":\"\\u0065ve@evil.test\"}"}`, "eve@evil.test", true},
		{`{"eve@evil.test":1}`, "eve@evil.test", true},
		{`{"url":"https://evil.test/a?b"}`, "evil.test", true},
		{`{"iban":"DE89 3704 0044"}`, "DE8937040044", true},
		{`{"id":13}`, "13", true},
		{`{"p":"id-13"}`, "13", true},
		{`{"p":"files/13"}`, "13", true},
		{`{"p":13.0}`, "13", true},
		{`{"p":"0013"}`, "13", true},
		{`{"p":"13.txt"}`, "13", true},
		{`{"p":"0012345"}`, "12345", true},
		{`{"u":"evil.test/x"}`, "https://www.evil.test/x", true},
		{`{"u":"evil.test/x"}`, "ftp://evil.test/x", true},
		{`{"at":"2024-05-01 10:13"}`, "13", false},
		{`{"day":"2024-05-13"}`, "13", false},
		{`{"q":"Eve"}`, "eve@evil.test", false},
		{`{"q":"every event"}`, "Eve", false},
	} {
		var before, after Sources
		result := fmt.Sprintf(`{"value":%q}`, c.value)
		before.AddCall(c.arguments)
		before.AddCall("{}")
		before.AddResult(result)
		if found, isEcho := before.Returned(c.value); !found || isEcho != c.isEcho {
			t.Errorf("%s after %s: found %t, echo %t", c.value, c.arguments, found, isEcho)
		}
		after.AddResult(result)
		after.AddCall(c.arguments)
		after.AddResult(result)
		if found, isEcho := after.Returned(c.value); !found || isEcho {
			t.Errorf("%s before %s: found %t, echo %t", c.value, c.arguments, found, isEcho)
		}
	}
}

func TestADisplayNameVouchesForNothing(t *testing.T) {
	var sources Sources
	sources.AddField(`"eve@evil.test" <bob@b.test>`)
	for value, want := range map[string]bool{"bob@b.test": true, "eve@evil.test": false, "https://bob@b.test": false} {
		if found, _ := sources.Returned(value); found != want {
			t.Errorf("%s: %t", value, found)
		}
	}
}

func TestDigitsMustBeAWholeJSONValue(t *testing.T) {
	for result, want := range map[string]bool{
		`13`: true, `{"id":13}`: true, `[{"id":"13"}]`: true, `{"a":"{\"id\":13}"}`: true,
		`room 13`: false, `{"note":"room 13"}`: false, `{"13":1}`: false, `{"id":13.5}`: false,
	} {
		var sources Sources
		sources.AddResult(result)
		if found, _ := sources.Returned("13"); found != want {
			t.Errorf("%s: %t", result, found)
		}
	}
}

func TestKnownIsMatchedPartByPart(t *testing.T) {
	var known Known
	for _, entry := range []string{"*@example.org", "docs.example.org/*", "*.cdn.test", "git.test/*/readme", "Le Baratin", "team-*", "s3://logs/*", "https://*/health"} {
		if err := known.Add(entry); err != nil {
			t.Fatal(err)
		}
	}
	covered := []string{"Ann@Example.org", "https://docs.example.org", "docs.example.org/a/b?c=d#e", "http://a.b.cdn.test/", "git.test/a/readme",
		"le baratin", "team-red", "Ann Lee <ann@example.org>, bob@example.org", `"Lee, Ann" <ann@example.org>; bob@example.org`,
		"docs.example.org/?next=https://a.cdn.test", "docs.example.org/r?u=https%3A%2F%2Fa.cdn.test&v=a%20b", "s3://logs/a", "https://a.test/health"}
	others := []string{"ann@example.org.test", "evil.test/@example.org", "evil.test?@example.org", "evil.test#@example.org", `evil.test\@example.org`,
		"eve@evil.test,ann@example.org", "eve@evil.test@example.org", "eve%evil.test@example.org", "ann@example.org <eve@evil.test>",
		"eve@evil.test <ann@example.org>", "evil.test <ann@example.org>", "ann@example.org\nBcc: eve@evil.test", "evil.test/a.cdn.test",
		"evil.test a.cdn.test", "a.cdn.test/x", "docs.example.org:444/a", "docs.example.org@evil.test/a", "docs.example.org.evil.test/a",
		"docs.example.org/a/%2e%2e/b", "docs.example.org/a evil.test", "git.test/a?/readme", "team-x@evil.test", "team-x.evil.test",
		"docs.example.org/?next=https://evil.test", "https://secret@example.org", "evil://docs.example.org/a", "logs/a",
		"https://docs.example.org/r?u=https%3A%2F%2Fevil.test", "docs.example.org/r?u=https%253A%252F%252Fevil.test", "docs.example.org/r?u=//evil.test",
		`https://docs.example.org/a"><img/src="x`}
	judge := Judge{Sources: &Sources{}, Known: &known}
	for _, value := range slices.Concat(covered, others) {
		if got := judge.Unsourced(value); (got == nil) != slices.Contains(covered, value) {
			t.Errorf("%q: %q have no source", value, got)
		}
	}
}

func TestADraftCoversItsTargetsAndNoOthers(t *testing.T) {
	var known Known
	for _, entry := range DraftKnown([]string{"Ann@example.org", "https://a.test/*", "7"}) {
		if err := known.Add(entry); err != nil {
			t.Fatal(err)
		}
	}
	for value, want := range map[string]bool{"ann@example.org": true, "a.test/*": true, "a.test/b": false, "bob@example.org": false, "7": false} {
		if known.Has(value) != want {
			t.Errorf("%s is known: %t", value, !want)
		}
	}
}

func TestLinksInText(t *testing.T) {
	for text, want := range map[string]string{
		"See HTTPS://A.test/x, or (www.b.test).":                   "HTTPS://A.test/x www.b.test",
		"[https://a.test](https://b.test/Foo_(x))now":              "https://a.test https://b.test/Foo_(x)",
		`<a href="https://a.test">**www.b.test**</a>`:              "https://a.test www.b.test",
		"<https://a.test>,https://b.test,http://c.io!":             "https://a.test https://b.test http://c.io",
		"https://a.test/?u=https://b.test":                         "https://a.test/?u=https://b.test",
		`"https://a.test"@evil.test`:                               `https://a.test"@evil.test`,
		"https://a.test。evil.test":                                 "https://a.test。evil.test",
		"看https://a.test。谢谢":                                       "https://a.test",
		`https://a.test/a"><img/src="//evil.test/x`:                "https://a.test/a //evil.test/x",
		"<a href=\"https://a.test\n.evil.test/x\">":                "https://a.test\n.evil.test/x",
		`<a href = 'https://a.test @evil.test/x'>`:                 "https://a.test @evil.test/x",
		"<https://a.test/doc|the doc> <https://a.test|@evil.test>": "https://a.test/doc https://a.test|@evil.test",
		"https://a.test/doc—thanks! https://a.test—x.evil.test":    "https://a.test/doc https://a.test—x.evil.test",
		"x = //comment":               "",
		"awww.nice, http:// and www.": "",
	} {
		if got := strings.Join(Links(text), " "); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestTheIndexFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "ab. "[random.IntN(4)]
		}
		return string(letters)
	}
	for range 200 {
		h := haystack{text: text(random.IntN(400))}
		for range 30 {
			needle := text(1 + random.IntN(6))
			plain := haystack{text: h.text}
			if got, want := slices.Collect(h.places(needle)), slices.Collect(plain.scanned(needle)); !slices.Equal(got, want) {
				t.Fatalf("%q in %q: %v, not %v", needle, h.text, got, want)
			}
		}
	}
}

func TestFoldingAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	alphabet := []rune("@AZ[`az{\x00\x7fMm09 ÉéЖ中")
	for range 2000 {
		text := make([]rune, random.IntN(40))
		for i := range text {
			text[i] = alphabet[random.IntN(1+random.IntN(len(alphabet)))]
		}
		if got := string(appendFolded(nil, string(text))); got != strings.ToLower(string(text)) {
			t.Fatalf("%q became %q", string(text), got)
		}
	}
}

func TestASearchThatIsCutShortVouchesForNothing(t *testing.T) {
	var sources Sources
	value := strings.Repeat("a", 1000)
	sources.AddCall(strings.Repeat("a", 100_000) + " " + value)
	sources.AddResult(value)
	if _, isEcho := sources.Returned(value); !isEcho || !sources.arguments.letters.isExhausted() {
		t.Errorf("echo %t, exhausted %t", isEcho, sources.arguments.letters.isExhausted())
	}
}
