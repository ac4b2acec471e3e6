package e2e_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// withReplica adds an endpoint, and the health checks of docs/operations.md at a quicker pace.
func withReplica(address string) []harness.Edit {
	host, port, _ := net.SplitHostPort(address)
	const checks = "health_checks: [{grpc_health_check: {}, timeout: 10s, interval: 0.05s, no_traffic_interval: 0.05s, unhealthy_threshold: 1, healthy_threshold: 1}]"
	return []harness.Edit{
		{
			Pattern: `(endpoints: &toolgate\n *- lb_endpoints:\n)( *)`,
			With:    fmt.Sprintf("${0}- endpoint: {address: {socket_address: {address: %s, port_value: %s}}}\n${2}", host, port),
		},
		inCluster("toolgate", checks), inCluster("toolgate_responses", checks),
	}
}

func inCluster(name, line string) harness.Edit {
	return harness.Edit{Pattern: `(?m)^( *)- name: ` + name + `\n`, With: "${0}${1}  " + line + "\n"}
}

// wrongAnswer offers one tool, has the model call another, and checks what comes back.
func wrongAnswer(client *http.Client, url, offered, called string) error {
	sent, err := http.NewRequest(http.MethodPost, url+"/v1/chat/completions", strings.NewReader(offer(offered)))
	if err != nil {
		return err
	}
	sent.Header = http.Header{"Content-Type": {"application/json"}, "X-Tool": {called}}
	response, err := client.Do(sent)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	right := response.StatusCode == http.StatusOK && string(body) == wholeCall(called)
	if offered != declared || called != declared {
		right = response.StatusCode == http.StatusForbidden && !strings.Contains(string(body), heldArgument)
	}
	if err == nil && !right {
		err = fmt.Errorf("offered %s and called %s: %d %s", offered, called, response.StatusCode, body)
	}
	return err
}

func TestReloadsAndARollingRestartUnderLoad(t *testing.T) {
	t.Parallel()
	harness.Program(t, "envoy")
	version := func(n int) string {
		return fmt.Sprintf("pack: {name: weather, version: v%d}\npolicy:\n  tool-validation: {declared_tools: [get_weather, tool_%[1]d], enforce_at: proposal}\n"+
			"  tool-security: {blocked_patterns: [wipe_disk]}\n", n)
	}
	pack := harness.WritePack(t, version(0))
	serve := harness.Serve{Pack: pack, Flags: []string{"--reload-interval", "10ms", "--drain-delay", "2s", "--decision-log", "off"}}
	replicas := []*harness.Toolgate{harness.StartToolgate(t, serve), harness.StartToolgate(t, serve)}
	upstream := harness.StartUpstream(t, http.HandlerFunc(answerWhole))
	envoy := harness.StartEnvoy(t, replicas[0].GRPC, upstream.Address, withReplica(replicas[1].GRPC)...)

	var answered atomic.Int64
	var load sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer load.Wait()
	defer stop()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 6}}
	for i := range 6 {
		tools := [][2]string{{declared, declared}, {declared, undeclared}, {"wipe_disk", declared}}[i%3]
		load.Go(func() {
			for ; ctx.Err() == nil; answered.Add(1) {
				if err := wrongAnswer(client, envoy.URL(), tools[0], tools[1]); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	moreAnswers := func(n int64) {
		goal := answered.Load() + n
		envoy.Await("more answers", func() bool { return answered.Load() >= goal || t.Failed() })
	}

	for n := 1; n <= 100; n++ {
		harness.Replace(t, pack, version(n))
		for _, replica := range replicas {
			replica.Says(fmt.Sprintf("reloaded weather@v%d ", n), 1)
		}
		moreAnswers(6)
	}
	for _, replica := range replicas {
		if status := replica.Stop(); status != 0 {
			t.Errorf("serve exited with %d", status)
		}
		moreAnswers(50)
		replica.Restart()
		envoy.Await("both replicas to be healthy", func() bool {
			return !strings.Contains(envoy.Admin.Send(t, request{Method: http.MethodGet, Path: "/clusters"}).Body, "failed_active_hc")
		})
		moreAnswers(50)
	}
	for _, received := range upstream.Take() {
		if received.Body != offer(declared) {
			t.Fatalf("the upstream got %s", received.Body)
		}
	}
	t.Logf("%d answers", answered.Load())
}
