package main

import (
	"math"
	"strings"
	"testing"
)

func TestAgentRequestHasItsSize(t *testing.T) {
	for _, size := range []int{turnBytes, 10 * turnBytes} {
		if got := len(agentRequest(size, true)); got < size-1024 || got > size+4096 {
			t.Errorf("got %d bytes, want about %d", got, size)
		}
	}
}

// The client talks to the model itself here, so nothing is judged.
func TestAWayThatPassesABadCallIsNotMeasured(t *testing.T) {
	m := newModel()
	defer m.close()
	for name, scripts := range map[string][2]script{
		"streamed": {streamedTurn(turnBytes, 3, goodCommand), streamedTurn(turnBytes, 3, badCommand)},
		"whole":    {unstreamedTurn(goodCommand), unstreamedTurn(badCommand)},
		"chat":     {chatStream(3, "get_weather"), chatStream(3, "send_mail")},
	} {
		good := play{script: scripts[0]}
		bad := play{script: scripts[1]}
		if err := (way{}).confirm(t.Context(), m, m.address(), good, bad); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		err := way{refusal: "tool"}.confirm(t.Context(), m, m.address(), good, bad)
		if err == nil || !strings.Contains(err.Error(), "not refused") {
			t.Errorf("%s: got %v, want an error for the bad call", name, err)
		}
	}
}

func TestTargetsGoByTheMedian(t *testing.T) {
	for _, c := range []struct {
		target target
		ratios series
		want   string
	}{
		{turnTarget, series{1, 1.3, 9}, "yes"},
		{turnTarget, series{1, 1.4, 9}, "**no**"},
		{peerTarget("agent"), series{1, 12, 13}, "yes"},
		{peerTarget("agent"), series{1, 11, 99}, "**no**"},
		{litellmTarget, series{math.Inf(1)}, "n/a"},
	} {
		if got := c.target.verdict(c.ratios); got != c.want {
			t.Errorf("%s of %v: got %s, want %s", c.target.what, c.ratios, got, c.want)
		}
	}
}
