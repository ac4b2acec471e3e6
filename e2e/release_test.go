package e2e_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestReleaseRunsTheReadme(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("a .deb is for Linux")
	}
	dist := makeDist(t)
	sums := command{Args: []string{"sha256sum", "--check", "checksums.txt"}, Dir: dist}.Run(t, 0)
	harness.WantMentions(t, sums, ".tar.gz: OK", ".deb: OK")

	t.Run("archive", func(t *testing.T) {
		root := t.TempDir()
		command{Args: []string{"sh", "-c", `tar -xzf *.tar.gz -C "$0"`, root}, Dir: dist}.Run(t, 0)
		wantRelease(t, root, ".", map[string]string{
			"bash": "completions/toolgate.bash",
			"zsh":  "completions/toolgate.zsh",
			"fish": "completions/toolgate.fish",
		})
	})
	t.Run("deb", func(t *testing.T) {
		root := t.TempDir()
		command{Args: []string{"sh", "-c", `"$0" --extract *.deb "$1"`, harness.Program(t, "dpkg-deb"), root}, Dir: dist}.Run(t, 0)
		wantRelease(t, root, "usr/bin", map[string]string{
			"bash": "usr/share/bash-completion/completions/toolgate",
			"zsh":  "usr/share/zsh/vendor-completions/_toolgate",
			"fish": "usr/share/fish/vendor_completions.d/toolgate.fish",
		})
	})
}

// makeDist builds this machine's target alone, and returns all that is left of the clone.
func makeDist(t *testing.T) string {
	t.Helper()
	clone := bareClone(t)
	path := "PATH=" + os.Getenv("PATH") + ":" + filepath.Dir(harness.Program(t, "goreleaser"))
	command{Args: []string{"make", "dist", "TARGETS=linux_" + runtime.GOARCH}, Dir: clone, Env: []string{path, "VERSION="}}.Run(t, 0)
	dist := filepath.Join(t.TempDir(), "dist")
	if err := os.Rename(filepath.Join(clone, "dist"), dist); err != nil {
		t.Fatal(err)
	}
	removeAll(t, clone)
	return dist
}

// wantRelease checks what was unpacked into root. The other paths are relative to it.
func wantRelease(t *testing.T, root, bin string, completions map[string]string) {
	t.Helper()
	binary := filepath.Join(root, bin, "toolgate")
	program, err := elf.Open(binary)
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	for _, section := range []string{".symtab", ".debug_info", ".interp"} {
		if program.Section(section) != nil {
			t.Errorf("the binary has %s, so it is not stripped and static", section)
		}
	}
	harness.WantMentions(t, command{Args: []string{binary, "version"}}.Run(t, 0), "toolgate v0.0.0-dev.g")
	for shell, file := range completions {
		printed := command{Args: []string{binary, "completion", shell}}.Run(t, 0)
		if harness.ReadFile(t, filepath.Join(root, file)) != printed {
			t.Errorf("%s is not the script for %s", file, shell)
		}
	}
	runReadme(t, filepath.Join(root, bin))
}
