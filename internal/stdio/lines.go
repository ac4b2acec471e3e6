package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"
)

const byteOrderMark = "\uFEFF"

// A lineReader cuts a stream into lines, and keeps none that is over its limit.
type lineReader struct {
	in    *bufio.Reader
	limit int
}

func newLineReader(in io.Reader, limit int) *lineReader {
	return &lineReader{in: bufio.NewReaderSize(in, 64<<10), limit: limit}
}

// next skips blank lines. The last line needs no line feed. It reports false at
// the end of the stream, whatever ended it.
func (r *lineReader) next() (*line, bool) {
	for {
		found, err := r.read()
		if found != nil {
			return found, true
		}
		if err != nil {
			return nil, false
		}
	}
}

// read returns nil for a blank line.
func (r *lineReader) read() (*line, error) {
	const framing = len(byteOrderMark + "\r\n")
	var text []byte
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) && len(text) <= r.limit+framing {
		var piece []byte
		piece, err = r.in.ReadSlice('\n')
		text = append(text, piece...)
	}
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	if errors.Is(err, bufio.ErrBufferFull) {
		return r.skipRest(text)
	}
	text = bytes.Trim(text, " \t\r\n")
	switch {
	case len(text) == 0:
		return nil, err
	case len(text) > r.limit:
		return oversizeLine(skim(text)), err
	default:
		return parseLine(text), err
	}
}

// skipRest reads a line that is too long to its end, to learn whom it was for.
func (r *lineReader) skipRest(start []byte) (*line, error) {
	skimmed := skim(start)
	for {
		piece, err := r.in.ReadSlice('\n')
		skimmed.write(piece)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return oversizeLine(skimmed), err
		}
	}
}

// A lineWriter writes whole lines for many goroutines.
type lineWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lineWriter) write(text []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.out.Write(asLine(text))
	return err
}

// asLine turns line breaks, which JSON allows between values, into spaces.
// Python ends a line at a lone carriage return, and would find messages inside
// this one that nobody has judged.
func asLine(text []byte) []byte {
	line := append(make([]byte, 0, len(text)+1), text...)
	for i, c := range line {
		if c == '\r' || c == '\n' {
			line[i] = ' '
		}
	}
	return append(line, '\n')
}
