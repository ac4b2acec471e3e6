package e2e_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// throughTheProxy runs a test for each way to block a proposal. The vendor has a prefix, as one of several would.
func throughTheProxy(t *testing.T, test func(t *testing.T, url string, explain bool)) {
	for _, mode := range []string{"error", "explain"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			vendor := harness.StartUpstream(t, http.HandlerFunc(everyVendor))
			_, proxy := serveProxy(t, harness.WritePack(t, fmt.Sprintf(cityPack, mode)), nil, "--upstream", "/vendor=http://"+vendor.Address)
			test(t, proxy.URL()+"/vendor", mode == "explain")
		})
	}
}

func TestProxyWithGoSDKsOnProposals(t *testing.T) {
	t.Parallel()
	throughTheProxy(t, wantGoSDKTurns)
}

func TestProxyWithPythonSDKsOnProposals(t *testing.T) {
	t.Parallel()
	python := harness.Python(t)
	throughTheProxy(t, func(t *testing.T, url string, explain bool) {
		for script, streamed := range map[string]bool{"model_turns.py": true, "whole_turns.py": false} {
			args := slices.AppendSeq([]string{python, "-B", harness.Path("e2e", "python", script), url}, maps.Keys(modelAnswers))
			var turns map[string]map[string]modelTurn
			decode(t, command{Args: args}.Run(t, 0), &turns)
			for _, name := range []string{"OpenAI chat", "OpenAI responses", "Anthropic"} {
				for prompt, answer := range modelAnswers {
					t.Run(script+"/"+name+"/"+prompt, func(t *testing.T) {
						want := modelAPIs[name].wanted(answer, streamed, explain)
						if want.Error != "" {
							want = modelTurn{Error: want.Error} // These SDKs raise in place of a result.
						}
						wantModelTurn(t, turns[name][prompt], want)
					})
				}
			}
		}
	})
}

func TestProxyWithGoSDKsOnOffers(t *testing.T) {
	t.Parallel()
	for _, sdk := range sdks {
		t.Run(sdk.name, func(t *testing.T) {
			vendor := harness.StartUpstream(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, sdk.answer)
			}))
			_, proxy := serveProxy(t, harness.WritePack(t, weatherPack), nil, "--upstream", "http://"+vendor.Address)
			text, err := sdk.call(t.Context(), http.DefaultClient, proxy.URL(), declared)
			if err != nil || text != "Sunny." {
				t.Fatalf("allowed request: text %q, error %v", text, err)
			}
			var sent attempts
			_, err = sdk.call(t.Context(), &http.Client{Transport: &sent}, proxy.URL(), undeclared)
			if len(sent.decisionIDs) != 1 || len(vendor.Take()) != 1 {
				t.Fatalf("denied request: error %v after %d attempts, want one that the vendor never sees", err, len(sent.decisionIDs))
			}
			harness.WantMentions(t, vendorMessage(t, err), undeclared, sent.decisionIDs[0])
		})
	}
}
