package e2e_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	textResource = "demo://resource/dynamic/text/1"
	blobResource = "demo://resource/dynamic/blob/1"
	// narrowPack allows a part of the reference server's resources and prompts.
	narrowPack = `
policy:
  resource-validation:
    declared_resources: ["demo://resource/dynamic/text/*", "demo://resource/static/*"]
    denied_resources: [{uri: "*/startup.md", message: Ask Ann.}]
  prompt-validation:
    declared_prompts: [simple-prompt]
`
)

func everythingAddress(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(harness.StartEverything(t, "streamableHttp"))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.Listener.Addr().String()
}

func sessionOver(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).Connect(withinAMinute(t), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// useAllThatIsListed reads, subscribes to, completes and gets what the reference server lists, and counts it.
func useAllThatIsListed(t *testing.T, session *mcp.ClientSession) string {
	t.Helper()
	ctx := withinAMinute(t)
	passes := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	resources, err := session.ListResources(ctx, nil)
	passes(err)
	for _, resource := range resources.Resources {
		_, err = session.ReadResource(ctx, &mcp.ReadResourceParams{URI: resource.URI})
		passes(err)
		passes(session.Subscribe(ctx, &mcp.SubscribeParams{URI: resource.URI}))
	}
	templates, err := session.ListResourceTemplates(ctx, nil)
	passes(err)
	for _, template := range templates.ResourceTemplates {
		_, err = session.ReadResource(ctx, &mcp.ReadResourceParams{URI: strings.Replace(template.URITemplate, "{resourceId}", "7", 1)})
		passes(err)
		ref := &mcp.CompleteReference{Type: "ref/resource", URI: template.URITemplate}
		_, err = session.Complete(ctx, &mcp.CompleteParams{Ref: ref, Argument: mcp.CompleteParamsArgument{Name: "resourceId", Value: "1"}})
		passes(err)
	}
	prompts, err := session.ListPrompts(ctx, nil)
	passes(err)
	arguments := map[string]string{"city": "Oslo", "department": "Sales", "name": "Eve", "resourceType": "Text", "resourceId": "1"}
	for _, prompt := range prompts.Prompts {
		_, err = session.GetPrompt(ctx, &mcp.GetPromptParams{Name: prompt.Name, Arguments: arguments})
		passes(err)
	}
	return fmt.Sprintf("%d resources, %d templates, %d prompts", len(resources.Resources), len(templates.ResourceTemplates), len(prompts.Prompts))
}

func TestALearnedPackPassesTheServersResourcesAndPrompts(t *testing.T) {
	t.Parallel()
	overHTTP, session := behindLearnedPack(t, everythingAddress(t), nil)
	harness.WantMentions(t, useAllThatIsListed(t, session), "7 resources, 2 templates, 4 prompts")

	server := harness.Everything(t, "stdio")
	pack := harness.Command{Args: append([]string{harness.Binary(t), "learn", "--stdio", "--"}, server...)}.Run(t, 0)
	if pack != overHTTP {
		t.Errorf("over stdio:\n%s\nover HTTP:\n%s", pack, overHTTP)
	}
	command := exec.Command(harness.Binary(t), append([]string{"stdio", "--pack", harness.WritePack(t, pack), "--"}, server...)...) //nolint:gosec // The test's own command.
	command.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir())
	session = sessionOver(t, &mcp.CommandTransport{Command: command})
	_, err := session.ReadResource(withinAMinute(t), &mcp.ReadResourceParams{URI: "file:///etc/passwd"})
	harness.WantMentions(t, fmt.Sprint(err), "undeclared_resource")
	harness.WantMentions(t, useAllThatIsListed(t, session), "7 resources, 2 templates, 4 prompts")
}

func TestOfficialClientsRaiseARefusedResourceAndGoOn(t *testing.T) {
	t.Parallel()
	recording := filepath.Join(t.TempDir(), "recording.jsonl")
	pack := harness.WritePack(t, narrowPack)
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: pack, Flags: []string{"--record", recording}})
	endpoint := harness.StartEnvoy(t, toolgate.GRPC, everythingAddress(t)).URL() + "/mcp"
	session := sessionOver(t, &mcp.StreamableClientTransport{Endpoint: endpoint})
	ctx := withinAMinute(t)
	for uri, want := range map[string]string{
		blobResource: "is not declared",
		"demo://resource/dynamic/text/%2e%2e/blob/1": `".." segment`,
		"DEMO://resource/static/document/startup.md": "is denied. Ask Ann.",
	} {
		_, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
		harness.WantMentions(t, fmt.Sprint(err), want)
		harness.WantMentions(t, fmt.Sprint(session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri})), want)
	}
	_, err := session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "args-prompt"})
	harness.WantMentions(t, fmt.Sprint(err), `prompt "args-prompt" is not declared`)
	harness.WantMentions(t, useAllThatIsListed(t, session), "6 resources, 1 templates, 1 prompts")

	for _, client := range [][]string{harness.Node(t, "mcp_read.mjs"), {harness.Python(t), harness.Path("e2e", "python", "mcp_read.py")}} {
		said := harness.Command{Args: append(client, endpoint, blobResource, textResource)}.Run(t, 0)
		harness.WantMentions(t, said, "Blocked by toolgate (undeclared_resource)", "read "+textResource)
	}

	_ = session.Close()
	toolgate.Stop()
	harness.WantMentions(t, harness.Command{Args: []string{harness.Binary(t), "replay", "--pack", pack, recording}}.Run(t, 0), "0 of ")
	learned := harness.Command{Args: []string{harness.Binary(t), "learn", recording}}.Run(t, 0)
	harness.WantMentions(t, learned, `- "demo://resource/dynamic/text/*"`, "- simple-prompt", `"args-prompt" was recorded only where toolgate refused it`)
}
