package uri_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/uri"
)

func permits(pattern, sent string) bool {
	var permit uri.Permit
	permit.Add(glob.New(pattern))
	return uri.CheckClear(sent) == nil && permit.Covers(sent)
}

func denies(pattern, sent string) bool {
	denial := uri.NewDenial(glob.New(pattern))
	readings := uri.Read(sent)
	return denial.Matches(&readings)
}

type examples struct{ pattern, matching, others string }

func (e examples) check(t *testing.T, matches func(pattern, sent string) bool) {
	t.Helper()
	for _, sent := range strings.Fields(e.matching) {
		if !matches(e.pattern, sent) {
			t.Errorf("%s does not match %s", e.pattern, sent)
		}
	}
	for _, sent := range strings.Fields(e.others) {
		if matches(e.pattern, sent) {
			t.Errorf("%s matches %s", e.pattern, sent)
		}
	}
}

func TestAPermitTakesOrdinarySpellingsAndNoWayOut(t *testing.T) {
	for _, e := range []examples{
		{
			"file:///docs/*",
			`file:///docs/a/b.md FILE:///docs/a file:/docs/a file://localhost/docs/a file:///%64ocs/a file:///./docs/a file:///docs/a..b
			file:///docs/.../x file:///docs/100%25 file:///docs/100% file:///docs/a%2Fb file:///docs/a?v=1#top file:///docs/a\b`,
			`file:///docs file:///Docs/a file:///docs2/a file://host/docs/a file:///docs%2Fa file:///docs/.. file:///docs/../etc file:///docs/%2e%2E/etc
			file:///docs/..%2fetc file:///docs/%252e%252e/etc file:///docs/a\..\..\etc file:///docs/..%5Cetc file:///docs/..;/etc file:///docs/..%20/etc
			file:///docs/.%09./etc file:///docs/a?/../../etc file:///docs/a#/../../etc file:///docs/a%00 file:///docs/%25252525252e`,
		},
		{"file:///docs/*.md", "file:///docs/a.md#L10", "file:///docs/key?.md file:///docs/key#.md file:///docs/key%00.md file:///docs/a.md?raw=1"},
		{"file:///my docs/café", "file:///my%20docs/caf%c3%A9", "file:///my+docs/café"},
		{
			"https://*.example.org/*",
			"https://a.example.org https://A.Example.ORG:443/x",
			`https://b.test/.example.org/ https://b.test?.example.org/ https://a.example.org@b.test/.example.org/
			https://b.test\.example.org/ https://a.example.org:8443/ http://a.example.org/`,
		},
		{"https://example.org/*", "https://example.org/@ann", "https://example.org@b.test/ https://ann@example.org/ https://example.org.b.test/"},
		{"users://*/profile", "users://ann@example.org/profile", "users://../profile users://1/profile#/keys users://1/keys?/profile"},
		{"db://t?*", "db://t db://t?a=1&b=2", "db://t2 db://t?path=../x"},
		{"db://t?name=a", "db://t?name=%61", "db://t db://t?name=b db://t?name=a&name=b"},
		{"urn:isbn:*", "URN:isbn:1", "urn:issn:1"},
		{"demo://*", "demo://a/b?c demo://ann@a", "demos://a"},
	} {
		e.check(t, permits)
	}
}

func TestADenialCoversEveryReading(t *testing.T) {
	for _, e := range []examples{
		{
			"file:///srv/secret/*",
			`file:///srv/secret file:///srv/secret/a FILE:///SRV/Secret/a file:/srv//secret/./a file://srv/secret/a file://host/srv/secret/a /srv/secret/a
			file:///srv%2Fsecret/a file:///srv/%2573ecret/a file:\\\srv\secret\a file:///srv/secret./a file:///srv/secret?x file:///srv/se%09cret/a`,
			"file:///srv/secrets/a file:///home/srv/secret/a file:///srv/a?b=/srv/secret/ demo:///srv/secret/a",
		},
		{"*.env", "file:///a/.env file:///a/.ENV?x file:///a/.env#x file:///a/.env/ file:///a/%2eenv file:///a%3Fb/.env?x", "file:///a/.envrc"},
		{
			"https://example.org/admin",
			"https://ann:pw@EXAMPLE.org.:0443/admin https://example.org:/admin/ https:example.org/admin",
			"https://example.org/administrator https://example.org:8443/admin https://example.org@b.test/admin",
		},
		{"pg://admin@db/*", "pg://admin:pw@db/t", "pg://reader@db/t"},
		{"db://t?name=key*", "db://t?a=1&name=keys db://t?name=%6Bey", "db://t db://t?name=a db://u?name=key"},
		{"file:///caf\u00e9", "file:///cafe%CC%81", "file:///cafe"},
	} {
		e.check(t, denies)
	}
}

func TestATemplateBecomesPatterns(t *testing.T) {
	for template, want := range map[string]string{
		"a://b/{id}":          "a://b/*",
		"a://{x}{y}/c{/p*}":   "a://*/c a://*/c/*",
		"a://b{?q,n}{&m}{#f}": "a://b?*#*",
		"a://b/{+p}{.ext}":    "a://b/* a://b/*.*",
	} {
		var got []string
		for _, pattern := range uri.Patterns(template) {
			got = append(got, strings.Join(pattern, "*"))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v", template, got)
		}
	}
}

// The server here is net/url and path, with backslashes taken for slashes.
func TestWhatPassesIsWhatAServerWouldOpen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`/ / / \ . .. %2e %2F %5c docs secret %73ecret a ? #`)
	passed := 0
	for range 20_000 {
		sent := "file:///docs/"
		for range random.IntN(7) {
			sent += pieces[random.IntN(len(pieces))]
		}
		parsed, err := url.Parse(sent)
		if err != nil || !permits("file:///docs/*", sent) || denies("file:///docs/secret/*", sent) {
			continue
		}
		passed++
		opened := fmt.Sprint(path.Clean(strings.ReplaceAll(parsed.Path, `\`, "/")), "/")
		if !strings.HasPrefix(opened, "/docs/") || strings.HasPrefix(opened, "/docs/secret/") {
			t.Fatalf("%s passes, and opens %s", sent, opened)
		}
	}
	if passed < 10_000 {
		t.Errorf("only %d passed", passed)
	}
}
