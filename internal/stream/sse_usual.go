package stream

import (
	"bytes"
	"strings"
)

// longestUsual bounds the search for a line feed, which a stream need not have.
const longestUsual = 4096

// cutUsual is [sse.cutAny] for the frame that nearly every event has: perhaps a
// name, one line of data and a blank line, all come at once. It returns 0 for any other.
func (s *sse) cutUsual(data []byte) (int, Event) {
	if s.scanned > 0 || s.afterCR {
		return 0, Event{}
	}
	end := bytes.Index(data[:min(len(data), longestUsual)], []byte("\n\n"))
	if end < 0 || bytes.IndexByte(data[:end], '\r') >= 0 {
		return 0, Event{}
	}
	rest := string(data[:end])
	name := ""
	if named, hasName := strings.CutPrefix(rest, "event: "); hasName {
		name, rest, _ = strings.Cut(named, "\n")
	}
	payload, hasData := strings.CutPrefix(rest, "data: ")
	if !hasData || payload == "" || strings.Contains(payload, "\n") || strings.Contains(name, ":") {
		return 0, Event{}
	}
	*s = sse{hasLF: true, hasSpace: true}
	return end + len("\n\n"), Event{Name: strings.TrimSpace(name), Data: payload}
}
