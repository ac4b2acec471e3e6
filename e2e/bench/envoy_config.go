package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/e2e/harness"
)

// setup is the shipped Envoy after some edits, and the server that it asks, if any.
type setup struct {
	name  string
	file  string // in envoy/; envoy.yaml if empty
	judge *server
	edits []harness.Edit
}

var noExtAuthz = harness.Edit{Pattern: `(?s)- name: envoy.filters.http.ext_authz\n.*?(- name: envoy.filters.http.router\n)`, With: "${1}"}

func (b *bench) setups() []setup {
	// The peer is much faster with the body as text.
	checksOnly := []harness.Edit{harness.NoExtProc, harness.Set("pack_as_bytes", "false")}
	toolgate := b.toolgate(b.checkloadPack())
	peer := b.peer()
	setups := []setup{
		{name: "Envoy alone", edits: []harness.Edit{harness.NoExtProc, noExtAuthz}},
		{name: "toolgate, ext_authz only", judge: &toolgate, edits: checksOnly},
		{name: "toolgate, shipped envoy.yaml", judge: &toolgate},
	}
	if b.peerBinary != "" {
		setups = append(setups, setup{name: "Peer, ext_authz only", judge: &peer, edits: checksOnly})
	}
	return setups
}

// envoy has one worker, which leaves a small machine's other cores to the judge and the load.
func (s setup) envoy(judge, upstream string) server {
	return server{name: "Envoy", command: func(address, dir string) ([]string, error) {
		file := cmp.Or(s.file, "envoy.yaml")
		config, err := os.ReadFile(filepath.Join("envoy", file)) //nolint:gosec // One of the shipped files.
		if err != nil {
			return nil, err
		}
		moves := []harness.Edit{move(10000, address), move(9001, judge), move(8080, upstream)}
		for _, edit := range slices.Concat(moves, s.edits) {
			pattern := regexp.MustCompile(edit.Pattern)
			if n := len(pattern.FindAll(config, -1)); n != 1 {
				return nil, fmt.Errorf("%s matches %s %d times, want once", pattern, file, n)
			}
			config = pattern.ReplaceAll(config, []byte(edit.With))
		}
		path := filepath.Join(dir, "envoy.yaml")
		return []string{
			cmp.Or(os.Getenv("ENVOY"), "envoy"), "--config-path", path, "--disable-hot-restart", "--concurrency", "1", "--log-level", "error",
		}, os.WriteFile(path, config, 0o600) //nolint:gosec // The folder is our own.
	}}
}

func move(shippedPort int, to string) harness.Edit {
	return harness.Edit{
		Pattern: fmt.Sprintf(`address: [0-9.]+, port_value: %d\b`, shippedPort),
		With:    "address: " + strings.Replace(to, ":", ", port_value: ", 1),
	}
}
