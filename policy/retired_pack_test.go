package policy_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

func TestAPackThatIsGoneJudgesTheResponsesThatWereAwaited(t *testing.T) {
	named := func(name string) string { return "pack: {name: " + name + "}" + noDropping }
	for name, c := range map[string]struct {
		renames    int
		later      time.Duration
		call, want string
	}{
		"an ordinary call": {1, time.Minute, "get_weather", "allow"},
		"a denied call":    {1, time.Minute, "shell", "denied_tool"},
		"many reloads":     {256, time.Minute, "shell", "denied_tool"},
		"too many":         {257, time.Minute, "get_weather", "response_unavailable"},
		"too late":         {1, 2 * time.Hour, "get_weather", "response_unavailable"},
	} {
		t.Run(name, func(t *testing.T) {
			now := time.Now()
			engine := engineWith(t, policy.Options{Now: func() time.Time { return now }}, "pack.yaml", named("first"))
			ticket := post(engine, streamRequest).Ticket
			for i := range c.renames {
				if err := engine.Reload(engineFor(t, named(fmt.Sprint("next", i))).Packs()); err != nil {
					t.Fatal(err)
				}
			}
			if len(engine.Packs()) != 1 || post(engine, streamRequest).Pack != fmt.Sprint("next", c.renames-1) {
				t.Error("a pack that is gone still takes requests")
			}
			now = now.Add(c.later)
			response := engine.Resume(ticket)
			response.Headers(t.Context(), policy.Head{Status: http.StatusOK, HasBody: true})
			response.Feed(t.Context(), []byte(sse(chatWhole(c.call, "{}"))), true)
			expect(t, response.Decision(), c.want)
		})
	}
}
