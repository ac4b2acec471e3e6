package sinks

import (
	"os"
	"sync"
)

// A logFile is a file that can be opened again by its path while it is being written.
type logFile struct {
	path string

	mu   sync.Mutex
	file *os.File
}

// open keeps the old file if it fails.
func (l *logFile) open() error {
	l.mu.Lock() // first, so that nothing goes to the old file once the new one exists
	defer l.mu.Unlock()
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if l.file != nil {
		_ = l.file.Close()
	}
	l.file = file
	return nil
}

func (l *logFile) Write(lines []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.Write(lines)
}

// Stat lets a [Queue] tell a named pipe from a regular file.
func (l *logFile) Stat() (os.FileInfo, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.Stat()
}
