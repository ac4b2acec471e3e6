package agents

import (
	"os"
	"path/filepath"
	"strings"
)

// repositoryRoot returns the top folder of the Git repository around dir, or ""
// if there is none. For a linked worktree, it is that of the main one.
func repositoryRoot(dir string) string {
	for _, folder := range ancestors(dir) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err != nil {
			continue
		}
		private := readPath(folder, ".git", "gitdir:")
		if private == "" {
			return folder
		}
		// A submodule has no commondir, and a bare repository no main worktree.
		common := readPath(private, "commondir", "")
		if filepath.Base(common) != ".git" {
			return folder
		}
		return filepath.Dir(common)
	}
	return ""
}

// readPath returns the path that a file of Git's holds after a label, or "" if there is no such file.
func readPath(folder, name, label string) string {
	text, err := readSettings(filepath.Join(folder, name))
	if err != nil || len(text) == 0 {
		return ""
	}
	path := strings.TrimSpace(strings.TrimPrefix(string(text), label))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}
