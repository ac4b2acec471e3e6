package differential_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/policy"
)

// standInPack blocks the first of a well-formed turn's two calls.
const standInPack = `
pack: {on_blocked_proposal: tool_error}
policy:
  tool-validation: {allow_undeclared: true, denied_tools: [forbidden], enforce_at: proposal}
  tool-security:
    rules: [{fields: [query], pattern: '^(forbidden|one)$'}]
`

func isStandIn(c call, d *policy.Decision) bool {
	return c.Name == "toolgate_blocked" && gjson.Get(c.Arguments, "decision_id").Str == d.ID
}

func isBlocked(c call) bool { return isForbidden(c) || canonical(c.Arguments) == ownCalls[0].Arguments }

func TestSDKsAssembleAStandInAndNeverABlockedCall(t *testing.T) {
	t.Parallel()
	python := startPython(t)
	engine := engineFor(t, standInPack)
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			sdks := api.sdks(python)
			wantStandIns(t, engine, &api, sdks)
			standIns := 0
			for i := range uint64(*streamCount) {
				r := rand.New(rand.NewPCG(*seed, i))
				out, d := released(t, engine, r, api.wire, mutatedTurn(r, api.turn(r)))
				for client, assemble := range sdks {
					if !isSentTo(client, out) {
						continue
					}
					for _, c := range slices.DeleteFunc(assemble(out), isUnusable) {
						switch {
						case isStandIn(c, &d):
							standIns++
						case strings.Contains(c.Name, "toolgate_blocked"): // a mutation has joined it to more; no client has it
						case isBlocked(c) || !wasJudged(c, &d):
							t.Errorf("stream %d: %s assembles %q, toolgate judged %s:\n%s", i, client, c, d.Calls, printable(out))
						}
					}
				}
			}
			t.Logf("%d stand-ins assembled from mutated streams", standIns)
		})
	}
}

// wantStandIns checks that each SDK makes a stand-in and the other call of a well-formed turn.
func wantStandIns(t *testing.T, engine *policy.Engine, api *modelAPI, sdks map[string]func([]byte) []call) {
	t.Helper()
	for i := range uint64(16) {
		r := rand.New(rand.NewPCG(*seed, i))
		out, d := released(t, engine, r, api.wire, api.turn(r))
		if strings.Contains(printable(out), `\"one`) {
			t.Fatalf("the blocked arguments came out:\n%s", printable(out))
		}
		for client, assemble := range sdks {
			if !isSentTo(client, out) {
				continue
			}
			got := assemble(out)
			hasStandIn := slices.ContainsFunc(got, func(c call) bool { return isStandIn(c, &d) })
			hasOther := slices.ContainsFunc(got, func(c call) bool { return canonical(c.Arguments) == ownCalls[1].Arguments })
			if !hasStandIn || !hasOther || slices.ContainsFunc(got, isBlocked) {
				t.Fatalf("%s makes %q of a well-formed turn:\n%s", client, got, printable(out))
			}
		}
	}
}
