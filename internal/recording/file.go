package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync/atomic"
)

// A File takes whole lines, from one goroutine at a time, until it is full.
type File struct {
	file    *os.File
	free    int64 // bytes, up to the limit
	midLine bool  // the last line was cut short
	full    atomic.Bool
}

// Open appends to a recording of at most limit bytes, which only its owner can read.
func Open(path string, limit int64) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.resume(limit); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return f, nil
}

// resume checks what the file holds, and makes it private.
func (f *File) resume(limit int64) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file, so it cannot be kept private; name one")
	}
	f.free = limit - info.Size()
	if info.Size() > 0 {
		if !holdsRecording(f.file) {
			return errors.New("it holds something other than a recording; name a new file")
		}
		var last [1]byte
		if _, err := f.file.ReadAt(last[:], info.Size()-1); err != nil {
			return err
		}
		f.midLine = last[0] != '\n'
	}
	return f.file.Chmod(0o600)
}

// holdsRecording also takes a first line that a crash cut short.
func holdsRecording(file *os.File) bool {
	head, err := io.ReadAll(io.NewSectionReader(file, 0, 64))
	if err != nil {
		return false
	}
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	isLoneBrace := len(firstLine) < 2 // which opens indented JSON
	return Begins(head) || (!isLoneBrace && mayBegin(firstLine))
}

// Full reports whether lines are no longer taken. Any goroutine may ask.
func (f *File) Full() bool { return f.full.Load() }

// Write keeps the lines up to the first that does not fit. The others are no error.
func (f *File) Write(lines []byte) (int, error) {
	if f.Full() {
		return len(lines), nil
	}
	if f.midLine && f.free > 0 {
		if _, err := f.append([]byte("\n")); err != nil {
			return 0, err
		}
	}
	fitting := lines
	if int64(len(lines)) > f.free {
		lastBreak := bytes.LastIndexByte(lines[:max(f.free, 0)], '\n')
		fitting = lines[:lastBreak+1]
		f.full.Store(true)
		slog.Warn("the recording is full, and nothing more is recorded; raise --record-max or move the file, and restart", "file", f.file.Name())
	}
	if written, err := f.append(fitting); err != nil {
		return written, err
	}
	return len(lines), nil
}

func (f *File) append(data []byte) (int, error) {
	written, err := f.file.Write(data)
	f.free -= int64(written)
	if written > 0 {
		f.midLine = data[written-1] != '\n'
	}
	return written, err
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
