package main

import (
	"fmt"
	"log/slog"
	"os"
	"sync"
)

// A logFile is opened again at each SIGHUP, after logrotate has moved it.
type logFile struct {
	path string
	mu   sync.Mutex
	file *os.File
}

func openLogFile(path string) (*logFile, error) {
	l := &logFile{path: path}
	if err := l.open(); err != nil {
		return nil, err
	}
	signals := hangups()
	go func() {
		for range signals {
			if err := l.open(); err != nil {
				slog.Error("decisions still go to the file that was open", "error", err)
			}
		}
	}()
	return l, nil
}

func (l *logFile) open() error {
	l.mu.Lock() // first, so that once the new file is there nothing goes to the old
	defer l.mu.Unlock()
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("--decision-log: %w", err)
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
