package learn

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/policy/decision"
)

func read(uri string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":%q}}`, uri)
}

func getPrompt(name string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":%q}}`, name)
}

func TestEveryListedURIPassesTheLearnedPack(t *testing.T) {
	for _, uri := range []string{
		"file:///a b/Bob’s (1), {x}*.md", `file:///C:\a\b$`, "odd://a/../b", "pg://ann:hunter2@db/t", "db://t?a=1&b=[2]+3#c", "README", "Memo://A|B", "a://b ",
	} {
		p := learned(t, fmt.Sprintf(`{"resources":[{"uri":%q}]}`, uri))
		lacks(t, p.pack+p.warnings, "hunter2", "prompt-validation")
		g := enforce(t, p.pack)
		g.wants("", read(uri))
		g.wants(decision.UndeclaredResource, read(uri+"/x"))
	}
}

func TestTemplatesBecomePatterns(t *testing.T) {
	p := learned(t,
		`{"jsonrpc":"2.0","id":1,"result":{"resourceTemplates":[{"uriTemplate":"repo://{owner}/tree{/path*}"},{"uriTemplate":"logs://app{?since}"}]}}`,
		`{"prompts":[{"name":"review (fast)"}]}`, read("repo://ann/tree/a"), read("repo://ann/tree/../b"),
		`{"tools":[{"name":"map","inputSchema":{},"_meta":{"ui":{"resourceUri":"ui://map"}}}]}`)
	lacks(t, p.pack, `- "repo://ann`)
	mentions(t, p.warnings, `".." segment`)
	g := enforce(t, p.pack)
	for _, uri := range []string{"repo://ann/tree", "repo://ann/tree/a/b", "logs://app", "logs://app?since=1", "ui://map"} {
		g.wants("", read(uri))
	}
	g.wants(decision.UndeclaredResource, read("repo://ann/trees"))
	g.wants("", getPrompt("review (fast)"))
	g.wants(decision.UndeclaredPrompt, getPrompt("review"))
	mentions(t, learned(t, `{"resourceTemplates":[{"uriTemplate":"file:///{+path}"}]}`).warnings, "permits any file")
}

func TestOnlyNewItemsArePrintedBesideAnOldPack(t *testing.T) {
	old, err := ReadOld(saved(t, `policy:
  resource-validation: {declared_resources: ["a://*"], denied_resources: [{uri: "b://*"}]}
  prompt-validation: {declared_prompts: [p*]}`))
	if err != nil {
		t.Fatal(err)
	}
	known := []string{`{"resourceTemplates":[{"uriTemplate":"a://x/{id}"}]}`, read("b://1"), getPrompt("p1")}
	mentions(t, learnedBeside(t, old, known...).pack, "Nothing is new")
	p := learnedBeside(t, old, append(known, read("c://1"))...)
	mentions(t, p.pack, `- "c://1"`)
	lacks(t, p.pack, "a://", "b://", "prompt")
}

func TestEveryPageOfResourcesAndPromptsIsAsked(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "paged", Version: "1"}, &mcp.ServerOptions{PageSize: 2})
	for i := range 5 {
		server.AddResource(&mcp.Resource{Name: "r", URI: fmt.Sprint("entry://r", i)}, nil)
		server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "t", URITemplate: fmt.Sprintf("entry://t%d/{id}", i)}, nil)
		server.AddPrompt(&mcp.Prompt{Name: fmt.Sprint("entry", i)}, nil)
	}
	pack, err := asked(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil), nil)
	if err != nil || strings.Count(pack, "entry") != 15 {
		t.Errorf("%v\n%s", err, pack)
	}
}

func TestACommandThatFailsIsNamedWithTheCause(t *testing.T) {
	for want, command := range map[string][]string{
		"is not found":      {"no-such-server", "--key=hush"},
		"cannot be started": {t.TempDir()},
		"(exit status 3)\n  its standard error ends: no key": {"sh", "-c", "echo no key >&2; exit 3"},
		"not JSON-RPC: usage":                                {"sh", "-c", "read request; echo usage"},
		"over 32 MiB":                                        {"cat", "/dev/zero"},
	} {
		err := New(func(string) {}).AskCommand(t.Context(), command)
		mentions(t, fmt.Sprint(err), want)
		lacks(t, fmt.Sprint(err), "hush")
	}
}

func TestACommandThatHangsIsEnded(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	err := New(func(string) {}).AskCommand(ctx, []string{"sh", "-c", "trap '' TERM; exec sleep 600"})
	mentions(t, fmt.Sprint(err), "did not answer in time", "--timeout")
}
