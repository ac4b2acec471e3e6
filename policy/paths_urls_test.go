package policy_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"path"
	"strings"
	"testing"
)

const confinedPack = `
policy:
  tool-access:
    tools:
      send:
        paths: {fields: [path], under: [/srv/app/], except: ["**/.git/**", "**/.env*", "!.env.example", /srv/app/keys], base: /srv/app}
        urls: {fields: [url], hosts: [docs.example.org, "*.example.net", "localhost:3000", 192.0.2.1, "[2001:db8::1]"]}
      baseless:
        paths: {fields: [path], under: [/srv/app]}
      anywhere:
        urls: {fields: [url], hosts: ["*"]}
`

// sendsEach calls the tool with each value as one argument.
func (a agent) sendsEach(key, want string, values ...any) {
	a.t.Helper()
	for _, value := range values {
		arguments, err := json.Marshal(map[string]any{key: value})
		if err != nil {
			a.t.Fatal(err)
		}
		if got := gist(a.engine.Check(a.t.Context(), a.request(string(arguments)))); strings.TrimSuffix(got, " impossible") != want {
			a.t.Errorf("%.100s: got %s, want %s", arguments, got, want)
		}
	}
}

func TestPathsStayUnderTheirFolders(t *testing.T) {
	a := agentFor(t, overMCP, confinedPack)
	a.sendsEach("path", "allow", "/srv/app", "/srv/app/", "/srv//app/./a", "/srv/x/../app/a", "a/../b", "", ".", "..a", "a..b/c",
		"50% off.txt", "a%20b", "[id].tsx", "$id.tsx", "a~", "notes: 1", "é/日本", ".gitignore", ".github/ci.yml",
		".env.example", "keys.go", nil, []string{"a", "b"})
	a.sendsEach("path", "path_not_allowed", "/srv/app-old/a", "/srv", "/SRV/app/a", "..", "a/../../b", "/srv/app/../../etc/passwd",
		"~", "~/a", "~bob/a", "$HOME/a", "${HOME}/a", "%USERPROFILE%/a", `C:\a`, "c:a", `\\host\share`, `..\a`, ".. /a", " /etc/passwd",
		"file:///srv/app/a", "FILE:/etc/passwd", "s3://bucket/a", "%2e%2e/a", "%252e%252e%252fa", "%2fetc", "a\x00b", "a%00", "a\nb",
		".git", ".git/./config", "a/.GIT/config", `.git\config`, ".env", "a/.env.local", "%2eenv", "keys/a", "keys./a",
		`["/etc/passwd"]`, strings.Repeat("a/", 20000), 1, true, map[string]string{"a": "b"}, []any{"a", []string{"/etc"}})
	a.sendsEach("Path", "ambiguous_body", "/etc/passwd")
	a.calling("baseless").sendsEach("path", "allow", "/srv/app/a")
	a.calling("baseless").sendsEach("path", "path_not_allowed", "a", "", "srv/app/a")
}

func TestAPathGetsTheVerdictOfWhereItLeads(t *testing.T) {
	a := agentFor(t, overMCP, confinedPack)
	random := rand.New(rand.NewPCG(1, 2))
	segments := []string{"..", "..", ".", "", "srv", "app", "app2", "a", ".git"}
	for range 2000 {
		name := "."
		for range random.IntN(7) {
			name += "/" + segments[random.IntN(len(segments))]
		}
		leadsTo := path.Join("/srv/app", name) + "/"
		if strings.HasPrefix(leadsTo, "/srv/app/") && !strings.Contains(leadsTo, "/.git/") {
			a.sendsEach("path", "allow", name, "/srv/app/"+name)
			continue
		}
		a.sendsEach("path", "path_not_allowed", name, "/srv/app/"+name, url.PathEscape(name), strings.ReplaceAll(name, "/", `\`))
	}
}

func TestURLsStayOnTheirHosts(t *testing.T) {
	a := agentFor(t, overMCP, confinedPack)
	a.sendsEach("url", "allow", "https://docs.example.org", "HTTP://Docs.Example.ORG./a", "https://docs.example.org:8443/@me/é?a=b@c#d",
		"https://docs.example.org?q=a b", `https://docs.example.org/?q=\d&next=https://a.test`, "https://a.b.example.net/",
		"http://localhost:3000", "http://192.0.2.1/", "http://[2001:DB8:0::1]:80/", nil, []string{"https://a.example.net"})
	a.sendsEach("url", "url_not_allowed", "https://docs.example.org.evil.test", "https://xdocs.example.org", "https://example.net",
		"https://aexample.net", "https://evil.test/docs.example.org", "https://evil.test#.example.net", "https://evil.test?.example.net",
		"http://localhost", "http://localhost:3001", []string{"https://docs.example.org", "https://evil.test"})
	a.calling("anywhere").sendsEach("url", "allow", "https://xn--bcher-kva.example", "http://192.0.2.7", "https://1a.test")
	a.calling("anywhere").sendsEach("url", "url_not_allowed", "", "https", "a.test", "//a.test", "ftp://a.test", "file:///etc/passwd",
		"https:a.test", "https:/a.test", "https:///a.test", " https://a.test", "https://a.test @b.test", "https://a.test/ https://b.test",
		"https://a.test@b.test", "https://a.test:80@b.test", "https://a.test#@b.test", "https://a.test?@b.test", `https://a.test\.b.test`,
		"https://a\t.test", "https://a.test/\r\nHost: b", "https://a%2etest", "https://a。test", "https://bücher.example", "https://\u212a.test",
		"https://a..test", "https://a.test..", "https://a.test:0", "https://a.test:65536", "https://a.test:+80", "https://a.test:80:80",
		"https://a.test;b.test", "http://3221225985", "http://192.0.513", "http://0xc0.0.2.1", "http://192.0.2.01", "http://192.0.2.1.",
		"http://[192.0.2.1]", "http://[fe80::1%25eth0]", "http://2001:db8::1", 1, map[string]string{"href": "https://a.test"})
}

func TestEveryRuleOfToolAccessCanAsk(t *testing.T) {
	const arguments = `{"to":"a@b.test","path":"/etc","url":"https://b.test"}`
	for _, entry := range []string{
		`{recipients: {fields: [to], domains: [a.test], action: ask}}`,
		`{paths: {fields: [path], under: [/srv], action: ask}}`,
		`{urls: {fields: [url], hosts: [a.test], action: ask}}`,
		`{urls: {fields: [url], hosts: [a.test]}, action: ask}`,
		`{require: "false", action: ask}`,
		`{scopes: [admin], action: ask}`,
	} {
		t.Run(entry, func(t *testing.T) {
			a := agentFor(t, overMCP, fmt.Sprintf("policy: {tool-access: {tools: {send: %s}}}", entry))
			a.call(arguments, "approval_required impossible")
			a.approve(a.pending()[0].ID)
			a.call(arguments, "allow")
		})
	}
	a := agentFor(t, overMCP, `policy: {tool-access: {action: ask, tools: {send: {
  paths: {fields: [path], under: [/srv]}, urls: {fields: [url], hosts: [a.test], action: block}}}}}`)
	a.call(`{"path":"/etc"}`, "approval_required impossible")
	a.call(arguments, "url_not_allowed impossible")
}
