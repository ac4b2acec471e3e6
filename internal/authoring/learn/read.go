package learn

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"toolgate.example/toolgate/internal/recording"
)

// headSize is enough of a file to tell a recording by.
const headSize = 256

const knownKinds = "learn reads request bodies, MCP's listings, tool definitions and recordings"

// Read learns from a file. Its errors and warnings start with name.
func (l *Learner) Read(name string, file io.Reader) error {
	before := l.seen
	l.pageFollows = false
	asUTF8 := transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	if err := l.read(name, bufio.NewReader(asUTF8)); err != nil {
		return err
	}
	if l.seen == before {
		l.warnf("%s offers, lists and calls no tool", name)
	}
	if l.pageFollows {
		l.warnf("%s ends with a nextCursor, so the server has more; give the other pages too, or use --mcp", name)
	}
	return nil
}

func (l *Learner) read(name string, file *bufio.Reader) error {
	head, _ := file.Peek(headSize) // an error comes again with the next read
	if recording.Begins(head) {
		return l.recording(name, file)
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	opening := bytes.TrimSpace(data)
	switch {
	case len(opening) == 0:
		return fmt.Errorf("%s is empty; %s", name, knownKinds)
	case opening[0] == '{' || opening[0] == '[':
		return l.values(name, data)
	case !dataField.Match(data):
		return fmt.Errorf("%s is neither JSON nor an event stream; %s", name, knownKinds)
	}
	for i, event := range events(string(data)) {
		if err := l.value(event); err != nil {
			return fmt.Errorf("%s: event %d: %w", name, i+1, err)
		}
	}
	return nil
}

// values reads one JSON value after another, on one line each or on many.
func (l *Learner) values(name string, data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	failAt := func(offset int64, err error) error {
		before := data[:min(int(offset), len(data))]
		line := 1 + bytes.Count(before, []byte("\n"))
		return fmt.Errorf("%s:%d: %w", name, line, err)
	}
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n")
			start := len(data) - len(rest)
			return failAt(int64(start), fmt.Errorf("the JSON that starts here is broken: %w", err))
		}
		if err := l.value(string(value)); err != nil {
			return failAt(decoder.InputOffset()-int64(len(value)), err)
		}
	}
}

var (
	dataField = regexp.MustCompile(`(?m)(^|\r)data:`)
	lineEnds  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// events returns the data of each server-sent event that has any.
func events(stream string) (found []string) {
	for event := range strings.SplitSeq(lineEnds.Replace(stream), "\n\n") {
		var data strings.Builder
		for line := range strings.Lines(event) {
			if piece, isData := strings.CutPrefix(line, "data:"); isData {
				data.WriteString(piece)
			}
		}
		if text := strings.TrimSpace(data.String()); text != "" {
			found = append(found, text)
		}
	}
	return found
}
