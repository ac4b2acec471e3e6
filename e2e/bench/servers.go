package main

import "path/filepath"

func (b *bench) checkloadPack() string { return filepath.Join(b.rulesDir, "pack.yaml") }

// toolgate has default flags, but for a decision log in a file.
func (b *bench) toolgate(pack string) server {
	return server{name: "toolgate", command: func(address, dir string) ([]string, error) {
		return []string{
			b.toolgateBinary, "serve", "--pack", pack, "--grpc", address,
			"--decision-log", filepath.Join(dir, "decisions.jsonl"),
		}, nil
	}}
}

func (b *bench) noop() server {
	return server{name: "no-op", command: func(address, _ string) ([]string, error) {
		return []string{b.checkloadBinary, "noop", "-addr", address}, nil
	}}
}

// peer is OPA-Envoy, tuned for speed, with the rules of checkload's pack.
func (b *bench) peer() server {
	const plugin = "plugins.envoy_ext_authz_grpc."
	return server{name: "peer", env: []string{"GOGC=800"}, command: func(address, _ string) ([]string, error) {
		return []string{
			b.peerBinary, "run", "--server", "--addr", "127.0.0.1:0", "--skip-version-check", "--log-level", "error",
			"--set", plugin + "addr=" + address, "--set", plugin + "grpc-max-recv-msg-size=67108864",
			filepath.Join(b.rulesDir, "peer.rego"),
		}, nil
	}}
}
