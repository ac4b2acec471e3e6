package stream

import (
	"bytes"
	"iter"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

// sse is server-sent events: lines, up to a blank one. A comment between two
// events is a frame of its own.
type sse struct {
	scanned   int // how far the frame is known to go on
	lineStart int
	afterCR   bool // the last frame ended in a carriage return alone
	hasLF     bool // some frame had a line feed
	hasSpace  bool // some frame had one after "data:"
}

func (s *sse) cut(data []byte, last bool) (int, Event, error) {
	size := s.frameSize(data)
	unended := size == 0 && last // some clients take a last event that lacks its blank line
	if unended {
		size = len(data)
	}
	if size == 0 {
		return 0, Event{}, nil
	}
	frame := string(data[:size])
	event, fault := parseSSE(frame)
	// Some clients end a line only at a line feed, and some keep a byte order mark in it.
	hasLF := s.hasLF || strings.IndexByte(frame, '\n') >= 0
	hasCR := s.afterCR || strings.Count(frame, "\r") > strings.Count(frame, "\r\n")
	event.Irregular = event.Irregular || (hasCR && hasLF) || strings.HasPrefix(frame, byteOrderMark+"data") ||
		(s.hasLF && strings.HasPrefix(frame, byteOrderMark))
	hasSpace := event.Data != "" && (strings.HasPrefix(frame, "data: ") || strings.Contains(frame, "\ndata: "))
	event.Unended = unended
	event.LostSpace = s.hasSpace && !hasSpace && event.Data != ""
	*s = sse{afterCR: strings.HasSuffix(frame, "\r"), hasLF: hasLF, hasSpace: s.hasSpace || hasSpace}
	return size, event, fault
}

func (s *sse) frameSize(data []byte) int {
	for {
		rest := data[s.scanned:]
		at := bytes.IndexAny(rest, "\r\n")
		if at < 0 {
			s.scanned = len(data)
			return 0
		}
		s.scanned += at
		rest = rest[at:]
		if string(rest) == "\r" { // the line feed may be in the next chunk
			return 0
		}
		// A keep-alive is a comment, which no blank line need follow.
		isComment := s.lineStart == 0 && data[0] == ':' && !s.afterCR
		isBlank := s.scanned == s.lineStart
		s.scanned++
		if bytes.HasPrefix(rest, []byte("\r\n")) {
			s.scanned++
		}
		if isBlank || (isComment && data[s.scanned-1] == '\n') {
			return s.scanned
		}
		s.lineStart = s.scanned
	}
}

func lines(frame string) iter.Seq[string] {
	frame = strings.TrimPrefix(frame, byteOrderMark)
	if strings.IndexByte(frame, '\r') < 0 {
		return strings.SplitSeq(frame, "\n")
	}
	return strings.FieldsFuncSeq(frame, func(c rune) bool { return c == '\r' || c == '\n' })
}

// parseSSE also reads JSON outside any field: Gemini sends errors so, and
// clients disagree on where a line ends.
func parseSSE(frame string) (event Event, fault error) {
	data := make([]string, 0, 1)
	stray := []string(nil)
	midLine := false
	for line := range lines(frame) {
		switch field, value, _ := strings.Cut(line, ":"); field {
		case "data":
			data = append(data, strings.TrimPrefix(value, " "))
		case "event":
			event.Name = strings.TrimSpace(value)
		case "", "id", "retry":
		default:
			stray = append(stray, line)
		}
		if at := strings.Index(line, "data: "); at > 0 && !strings.HasPrefix(line, "data:") && MayHoldCall(line[at:]) {
			midLine = true
		}
	}
	if midLine && strings.Contains(frame, `"`) {
		event.MidLineData = frame
	}
	event.Data = strings.Join(data, "\n")
	if text := strings.Join(stray, "\n"); strings.Contains(text, "{") {
		if strings.TrimSpace(event.Data) != "" {
			return event, tool.Unreadable("an event has JSON both inside and outside its data")
		}
		event.Data = text
		event.Irregular = true
	}
	return event, nil
}

func (*sse) rewrite(frame []byte, data string) []byte {
	var out []byte
	for line := range lines(string(frame)) {
		if field, _, _ := strings.Cut(line, ":"); field == "event" || field == "id" || field == "retry" {
			out = append(out, line+"\n"...)
		}
	}
	return appendData(out, data)
}

func (*sse) encode(_ trail, events []Event, _ bool) (out []byte) {
	for _, event := range events {
		if event.Name != "" {
			out = append(out, "event: "+event.Name+"\n"...)
		}
		out = appendData(out, event.Data)
	}
	return out
}

// In JSON a line break is only ever white space.
var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func appendData(out []byte, data string) []byte {
	return append(out, "data: "+oneLine.Replace(data)+"\n\n"...)
}
