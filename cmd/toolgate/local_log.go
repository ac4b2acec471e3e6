package main

import (
	"errors"
	"fmt"
	"os"
)

// maxLocalLog is the size at which a log in the state folder replaces its one older copy.
const maxLocalLog = 16 << 20

// A boundedLog is a file that several processes append to. It is opened for
// each write, so that all of them follow when one has rotated it.
type boundedLog struct {
	path  string
	limit int64
}

func openBoundedLog(path string) (boundedLog, error) {
	l := boundedLog{path: path, limit: maxLocalLog}
	if _, err := l.Write(nil); err != nil {
		return l, fmt.Errorf("a log cannot be written: %w; set XDG_STATE_HOME to a folder of yours", err)
	}
	return l, nil
}

func (l boundedLog) Write(lines []byte) (int, error) {
	l.rotateIfFull()
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	written, err := file.Write(lines)
	return written, errors.Join(err, file.Close())
}

// rotateIfFull leaves a failure to the next write, which tries again.
func (l boundedLog) rotateIfFull() {
	info, err := os.Stat(l.path)
	if err == nil && info.Size() >= l.limit {
		_ = os.Rename(l.path, l.path+".1")
	}
}
