package learn

import (
	"math/rand/v2"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/strictjson"
)

var oddPieces = []string{
	"a", "b", "*", "*", `\`, `\*`, ": ", " #", "- ", "&x", "!", "|", ">", "'", `"`, "{", "]", ",", "%", "?", "<<", "~", "---",
	"null", "No", "1e3", "0x1", "_1", "2030-01-31", "é", "😀", "\n", "\r", "\t", "\x00", "\x1b", "\u0085", "\u00a0", "\u200b",
	"\u2028", "\ufeff", "”", "\n      - evil\n", strings.Repeat("k", 1100),
}

func TestTextStaysDataAndWidensNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 1))
	text := func() (s string) {
		for range 1 + random.IntN(3) {
			s += oddPieces[random.IntN(len(oddPieces))]
		}
		return s
	}
	for range 40 {
		var files []string
		good := map[string]string{}
		for range 25 {
			name := text()
			property := strictjson.Quote(text())
			constant := strictjson.Quote(text())
			if good[name] == "" {
				good[name] = "{" + property + ":" + constant + "}"
				files = append(files, `{"name":`+strictjson.Quote(name)+`,"description":`+strictjson.Quote(text())+`,"annotations":{},`+
					`"inputSchema":{"required":[`+property+`],"properties":{`+property+`:{"enum":[`+constant+`]}}}}`)
			}
		}
		pack := learned(t, files...).pack
		g := enforce(t, pack)
		for name, arguments := range good {
			if undeclarable(name) != "" {
				mentions(t, pack, quoted(name)+" is left out")
				g.wants("undeclared_tool", call(name, arguments))
				continue
			}
			g.wants("", call(name, arguments))
			g.wants("invalid_arguments", call(name, "{}"))
			for _, near := range []string{"evil", name + "z", strings.ReplaceAll(name, "*", "z"), strings.ReplaceAll(name, `\*`, "*")} {
				if good[near] == "" {
					g.wants("undeclared_tool", call(near, arguments))
				}
			}
		}
	}
}

func TestAFunctionCannotOpenAVendorsTool(t *testing.T) {
	const name = "builtin:web_search"
	for _, file := range []string{defined(name, "{}"), call(name, "{}"), `{"tools":[{"name":"` + name + `"}]}`} {
		got := learned(t, file)
		mentions(t, got.warnings, "would also permit the vendor's tool")
		enforce(t, got.pack).wants("undeclared_tool", `{"tools":[{"type":"web_search"}]}`)
	}
}

func TestASecretInAURLIsNeverPrinted(t *testing.T) {
	const secret = "s3cr3tS3cr3tS3cr3tS3cr3t"
	offer := func(address string) string {
		return `{"tools":[{"type":"mcp","authorization":"` + secret + `","server_url":"https://` + address + `"}]}`
	}
	for _, address := range []string{"example.org/mcp?key=" + secret, "me:" + secret + "@example.org/mcp", "example.org/s/" + secret + "/mcp"} {
		got := learned(t, offer(address), offer("example.org/open"))
		lacks(t, got.pack+got.warnings, secret)
		mentions(t, got.warnings, "may hold a secret")
		g := enforce(t, got.pack)
		g.wants("", offer("example.org/open"))
		g.wants("undeclared_tool", offer(strings.Replace(address, secret, "other", 1)))
	}
}

func TestAPathThatCouldHoldAKeyIsNeverPrintedSilently(t *testing.T) {
	offer := func(path string) string {
		return `{"tools":[{"type":"mcp","server_url":"https://example.org` + path + `"}]}`
	}
	for _, key := range []string{"Xk3fQ9zLm2Pw", "9f86d081884c"} {
		got := learned(t, offer("/s/"+key+"/mcp"))
		mentions(t, got.warnings, "may hold a secret")
		if strings.Contains(got.pack+got.warnings, key) {
			t.Errorf("%s is printed: %+v", key, got)
		}
	}
	for _, word := range []string{"opensesame", "Reports2024"} {
		got := learned(t, offer("/"+word+"/mcp"))
		mentions(t, got.warnings, "is declared with its path")
		enforce(t, got.pack).wants("", offer("/"+word+"/mcp"))
		if strings.Contains(got.warnings, word) {
			t.Errorf("the warning repeats the path: %s", got.warnings)
		}
	}
	for _, path := range []string{"", "/", "/mcp", "/api/v1/sse/"} {
		if got := learned(t, offer(path)); got.warnings != "" {
			t.Errorf("%q: %s", path, got.warnings)
		}
	}
}

func TestAServerThatWasRecordedWithoutItsPath(t *testing.T) {
	offer := func(address string) string { return `{"tools":[{"type":"mcp","server_url":"` + address + `"}]}` }
	got := learned(t, recorded+`"stage":"offer","tools":[{"name":"mcp:https://example.org/…"},{"name":"mcp:https://…@example.net/…"}],"outcome":{"verdict":"allow"}}`+"\n")
	mentions(t, got.pack, `# "mcp:https://example.org/…" was recorded without its path`, "may hold a secret")
	g := enforce(t, got.pack)
	g.wants("", offer("https://example.org/s/key/mcp"))
	g.wants("undeclared_tool", offer("https://example.org.example.com/mcp"))
	g.wants("undeclared_tool", offer("https://me:key@example.net/mcp"))

	// In a request, the same name is only what a client chose to write.
	enforce(t, learned(t, offer("https://example.org/…")).pack).wants("undeclared_tool", offer("https://example.org/mcp"))
}
