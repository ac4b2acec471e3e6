package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// bareClone has only what is committed, with no tag and no remote.
func bareClone(t *testing.T) string {
	t.Helper()
	if _, err := os.Stat(harness.Path(".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	git := harness.Program(t, "git")
	clone := t.TempDir()
	command{Args: []string{git, "clone", "--depth=1", "--no-tags", "file://" + harness.Path(), clone}}.Run(t, 0)
	command{Args: []string{git, "remote", "remove", "origin"}, Dir: clone}.Run(t, 0)
	return clone
}

func removeAll(t *testing.T, path string) {
	t.Helper()
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
}

func TestGoInstallRunsTheReadme(t *testing.T) {
	t.Parallel()
	const install = "go install ./cmd/toolgate"
	harness.WantMentions(t, harness.ReadFile(t, harness.Path("README.md")), install)
	clone := bareClone(t)
	bin := t.TempDir()
	command{Args: strings.Fields(install), Dir: clone, Env: []string{"GOBIN=" + bin}}.Run(t, 0)
	removeAll(t, clone)
	runReadme(t, bin)
}

// runReadme runs the README's examples with the toolgate in bin, in an empty
// folder and an empty home. Each finds only the programs that it is said to need.
func runReadme(t *testing.T, bin string) {
	t.Helper()
	blocks := shellBlock.FindAllStringSubmatch(harness.ReadFile(t, harness.Path("README.md")), -1)
	home := t.TempDir()
	dir := harness.WriteFiles(t, map[string]string{"notes.txt": ""})
	run := func(block int, path string, status int) string {
		// Offline, npx takes the server from the tests' own packages.
		env := []string{"env", "-i", "HOME=" + home, "PATH=" + path, "npm_config_offline=true"}
		return command{Args: append(env, "/bin/sh", "-ec", blocks[block][1]), Dir: dir}.Run(t, status)
	}

	harness.WantMentions(t, run(0, bin, 1), "block: undeclared_tool", "preset:quickstart:")

	answers := run(1, bin+":"+offlineNpx(t, dir), 0)
	harness.WantMentions(t, answers, "[FILE] notes.txt", `"isError":true`, "write_file")
	if _, err := os.Stat(filepath.Join(dir, "a.txt")); err == nil {
		t.Error("the server wrote the file")
	}

	// The real agents have tests of their own. This one only says where it would connect.
	agent := t.TempDir()
	if err := os.WriteFile(filepath.Join(agent, "claude"), []byte("#!/bin/sh\necho \"$ANTHROPIC_BASE_URL\"\n"), 0o700); err != nil { //nolint:gosec // It is a program.
		t.Fatal(err)
	}
	harness.WantMentions(t, run(2, bin+":"+agent, 0), "http://127.0.0.1:")
}

// offlineNpx has npx find the tests' npm packages from dir, and returns a folder
// with the programs that it needs.
func offlineNpx(t *testing.T, dir string) string {
	t.Helper()
	node, err := filepath.EvalSymlinks(harness.Program(t, "node"))
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	links := map[string]string{
		filepath.Join(bin, "node"):         node,
		filepath.Join(bin, "npx"):          filepath.Join(filepath.Dir(node), "npx"),
		filepath.Join(bin, "sh"):           "/bin/sh",
		filepath.Join(dir, "node_modules"): harness.Path(".tools", "node", "node_modules"),
	}
	for link, target := range links {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	return bin
}
