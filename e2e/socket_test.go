package e2e_test

import (
	"net/http"
	"os"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestSockets(t *testing.T) {
	t.Parallel()
	dir := harness.WriteFiles(t, map[string]string{"file": "kept"})
	serve := harness.Serve{
		Pack: harness.WritePack(t, proposalPack), Env: []string{"TOOLGATE_ADMIN_TOKEN=" + consoleToken},
		GRPC: "unix:" + dir + "/grpc", Flags: []string{"--http", "unix:" + dir + "/http", "--admin", "unix:" + dir + "/admin"},
	}
	gate := harness.StartGate(t, serve, http.HandlerFunc(answerWhole))
	for name, says := range map[string]string{"grpc": "in use", "file": "not a socket"} {
		second := harness.Command{Args: []string{harness.Binary(t), "serve", "--pack", serve.Pack, "--grpc", "unix:" + dir + "/" + name}}.Start(t)
		harness.Eventually(t, "a refusal", func() bool { return second.Stderr() != "" })
		harness.WantMentions(t, second.Stderr(), says, "--grpc")
	}
	judgesProposals(t, gate.Proxy)

	gate.Toolgate.Kill() // leaves its sockets behind
	gate.Toolgate.Restart()
	harness.Eventually(t, "Envoy to connect again", func() bool { return gate.Proxy.Send(t, askFor(declared)).Status == http.StatusOK })
	listApprovals(t, 0, "--admin", gate.Toolgate.Address("admin"))
	if info, err := os.Stat(dir + "/http"); err != nil || info.Mode() != os.ModeSocket|0o660 {
		t.Errorf("the socket is %v: %v", info, err)
	}
	gate.Toolgate.Stop()
	if left, _ := os.ReadDir(dir); len(left) != 1 || harness.ReadFile(t, dir+"/file") != "kept" {
		t.Errorf("left %v", left)
	}
}
