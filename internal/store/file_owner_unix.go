//go:build unix

package store

import (
	"os"
	"syscall"
)

// inheritOwner gives a file that goes with a store the store's owner, group and
// mode, so that whoever opens it locks nobody out. SQLite does so for its own files.
//
// It does what it can: only root may give a file away, and some volumes have no owners.
func inheritOwner(f *os.File, storePath string) {
	store, err := os.Stat(storePath)
	if err != nil || !hasOneName(f) {
		return
	}
	owner, hasOwner := store.Sys().(*syscall.Stat_t)
	if !hasOwner {
		return
	}
	mode := store.Mode().Perm()
	if err := f.Chown(-1, int(owner.Gid)); err != nil {
		mode &^= 0o070 // those rights were for another group
	}
	_ = f.Chmod(mode | 0o600)
	_ = f.Chown(int(owner.Uid), -1)
}

// hasOneName is false for a link, by which root would give away some other file.
func hasOneName(f *os.File) bool {
	opened, err := f.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(f.Name())
	if err != nil || !os.SameFile(opened, named) {
		return false
	}
	stat, hasLinks := opened.Sys().(*syscall.Stat_t)
	return hasLinks && stat.Nlink == 1
}
