//go:build unix

package store

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func TestTheFilesOfAStoreKeepItsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	const user, group = 65534, 65533
	path := tempFile(t)
	writeFormat1(t, path)
	succeeds(t, os.Chown(path, user, group))
	succeeds(t, os.Chmod(path, 0o660)) //nolint:gosec // the group is to share it
	for _, occasion := range []string{"a migration", "a restore with no lock file"} {
		s, err := Open(t.Context(), path, time.Now)
		succeeds(t, err)
		for _, suffix := range []string{"", lockSuffix, walSuffix, shmSuffix, copySuffix} {
			var got syscall.Stat_t
			succeeds(t, syscall.Stat(path+suffix, &got))
			if got.Uid != user || got.Gid != group || got.Mode&0o777 != 0o660 {
				t.Errorf("after %s, %q has the owner %d:%d and the mode %o", occasion, suffix, got.Uid, got.Gid, got.Mode)
			}
		}
		succeeds(t, s.Close())
		succeeds(t, os.Remove(path+lockSuffix))
	}
}
