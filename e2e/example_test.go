package e2e_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestBriefingPackAsCommitted(t *testing.T) {
	t.Parallel()
	toolgate := harness.Binary(t)
	pack := briefingFile("pack.yaml")
	call := briefingFile("calls/valid.json")
	command{Args: []string{toolgate, "validate", pack}}.Run(t, 0)
	pending := command{Args: []string{toolgate, "check", "--pack", pack, "--caller", "editor", "--scope", sendScope, call}}.Run(t, 1)
	harness.WantMentions(t, pending, "approval_required")
	denied := command{Args: []string{toolgate, "check", "--pack", pack, "--caller", "editor", call}}.Run(t, 1)
	harness.WantMentions(t, denied, "missing_scope")
}

// A count that stays put proves the gate only if the server would have run the call.
func TestBriefingServerRunsWhateverItGets(t *testing.T) {
	t.Parallel()
	server := harness.StartBriefing(t, plainServer...)
	for _, name := range []string{"bad-draft-id", "extra-property", "bad-address", "foreign-recipient", "too-many-recipients", "undeclared-tool"} {
		call := sample(t, name)
		before := server.Runs(t)[call.Name]
		response := server.Send(t, mcpPost("", call.rpc(t)))
		if server.Runs(t)[call.Name] != before+1 || strings.Contains(response.Body, "isError") {
			t.Errorf("%s did not run: %+v", name, response)
		}
	}
}

func TestBriefingServerMisbehavesOnRequest(t *testing.T) {
	t.Parallel()
	server := harness.StartBriefing(t, plainServer...)
	draft := func(id string) request { return mcpPost("", sample(t, "valid").with("draftId", id).rpc(t)) }
	harness.WantMentions(t, server.Send(t, draft("draft_error")).Body, `"isError":true`)
	harness.WantMentions(t, server.Send(t, draft("draft_malformed")).Body, `"status":"perhaps"`)

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	hanging := draft("draft_hang")
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL()+hanging.Path, strings.NewReader(hanging.Body))
	if err != nil {
		t.Fatal(err)
	}
	post.Header = hanging.Header
	post.Header.Set("Content-Type", "application/json")
	ended := make(chan error, 1)
	go func() {
		response, err := http.DefaultClient.Do(post)
		if err == nil {
			_ = response.Body.Close()
		}
		ended <- err
	}()
	harness.Eventually(t, "the run to be counted", func() bool { return server.Runs(t)["send_briefing"] == 3 })
	server.Send(t, draft("draft_later"))
	hangUp()
	if <-ended == nil {
		t.Error("draft_hang was answered")
	}
}
