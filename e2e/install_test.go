package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	// consoleBlock is one command, and what it prints.
	consoleBlock = regexp.MustCompile("(?ms)^```console\n\\$ ([^\n]*)\n(.*?)^```")
)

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
	readme := harness.ReadFile(t, harness.Path("README.md"))
	home := t.TempDir()
	dir := harness.WriteFiles(t, map[string]string{"notes.txt": ""})
	run := func(script, path string, status int) string {
		// Offline, npx takes the server from the tests' own packages.
		env := []string{"env", "-i", "HOME=" + home, "PATH=" + path, "npm_config_offline=true"}
		return command{Args: append(env, "/bin/sh", "-ec", script), Dir: dir}.Run(t, status)
	}

	first := consoleBlock.FindStringSubmatch(readme)
	if first == nil {
		t.Fatal("the README shows no command with its output")
	}
	harness.WantMentions(t, run(first[1], bin, 1), first[2])

	answers := run(blockWith(t, readme, "toolgate stdio"), bin+":"+offlineNpx(t, dir), 0)
	harness.WantMentions(t, answers, "[FILE] notes.txt", `"isError":true`, "write_file")
	if _, err := os.Stat(filepath.Join(dir, "a.txt")); err == nil {
		t.Error("the server wrote the file")
	}

	// The real agents have tests of their own. This one only says where it would connect.
	agent := t.TempDir()
	if err := os.WriteFile(filepath.Join(agent, "claude"), []byte("#!/bin/sh\necho \"$ANTHROPIC_BASE_URL\"\n"), 0o700); err != nil { //nolint:gosec // It is a program.
		t.Fatal(err)
	}
	harness.WantMentions(t, run(blockWith(t, readme, "toolgate run"), bin+":"+agent, 0), "http://127.0.0.1:")
}

// blockWith returns the first shell block of a page that holds the text.
func blockWith(t *testing.T, page, text string) string {
	t.Helper()
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	t.Fatalf("no shell block has %q", text)
	return ""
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
