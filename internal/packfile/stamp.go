package packfile

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"toolgate.example/toolgate/internal/preset"
)

// A Stamp tells whether a file still holds what was read from it.
type Stamp struct {
	path string
	info os.FileInfo // from before the read, so that a write during it shows
	sum  [sha256.Size]byte
	read bool
}

// IsCurrent reads the file only if it looks changed, or if reread is set. A
// file that could not be read is never current.
func (s *Stamp) IsCurrent(reread bool) bool {
	if !s.read || preset.Is(s.path) {
		return s.read
	}
	if !reread {
		info, err := os.Stat(s.path)
		if err == nil && SameVersion(info, s.info) {
			return true
		}
	}
	_, now, err := readStamped(s.path)
	if err != nil || now.sum != s.sum {
		return false
	}
	*s = now
	return true
}

// SameVersion compares two looks at a file. A missing file is nil.
func SameVersion(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}

func readStamped(path string) ([]byte, Stamp, error) {
	stamp := Stamp{path: path}
	file, err := open(path)
	if err != nil {
		return nil, stamp, err
	}
	defer file.Close()
	stamp.info, _ = file.Stat()                                  // without it, the file always looks changed
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1)) // a pipe states no size
	if len(data) > maxFileSize {
		return nil, stamp, fmt.Errorf("%s is over %d MiB", path, maxFileSize>>20)
	}
	stamp.sum = sha256.Sum256(data)
	stamp.read = err == nil
	return data, stamp, err
}

// IsOf reports whether info is of the file that was read, by whatever path.
func (s *Stamp) IsOf(info os.FileInfo) bool { return os.SameFile(s.info, info) }
