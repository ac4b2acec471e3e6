package recording

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
)

// opening is how every line that toolgate writes starts.
const opening = `{"` + versionKey + `"`

var errCut = errors.New("the line is cut short, and is left out")

// Begins reports whether a file that starts with head is meant as a recording, of any version.
func Begins(head []byte) bool {
	head = bytes.TrimSpace(bytes.TrimPrefix(head, []byte("\ufeff")))
	inner, isObject := bytes.CutPrefix(head, []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimSpace(inner), []byte(opening[1:]))
}

// mayBegin is [Begins] for text that may end before the first key does.
func mayBegin(text []byte) bool {
	return Begins(text) || bytes.HasPrefix([]byte(opening), text)
}

// Read yields the entries of a recording, and ends with the first error. name
// is for messages. A line that was cut short is passed over, with a warning.
func Read(name string, source io.Reader, warn func(message string)) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		lines := bufio.NewScanner(source)
		lines.Buffer(make([]byte, 64<<10), MaxLine+1)
		lines.Split(linesInOnePass())
		number := 1
		for ; lines.Scan(); number++ {
			line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
			if len(line) == 0 {
				continue
			}
			if number == 1 && len(line) == 1 { // a lone brace is no cut here: it opens indented JSON
				line = nil
			}
			entry, err := parse(line)
			if errors.Is(err, errCut) {
				warn(fmt.Sprintf("%s:%d: warning: %v", name, number, err))
				continue
			}
			if err != nil {
				yield(nil, fmt.Errorf("%s:%d: %w", name, number, err))
				return
			}
			if !yield(entry, nil) {
				return
			}
		}
		err := lines.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			yield(nil, fmt.Errorf("%s:%d: not a recording: the line has over %d bytes", name, number, MaxLine))
		} else if err != nil {
			yield(nil, fmt.Errorf("%s: %w", name, err))
		}
	}
}

// linesInOnePass does not search the start of a line again after each read,
// which takes minutes for a long line from a pipe.
func linesInOnePass() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}
