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

	afterCR  bool // the last frame ended in a carriage return alone
	hasLF    bool // some frame had a line feed
	hasSpace bool // some frame had a space after "data:"
}

func (s *sse) cut(data []byte, last bool) (int, Event, error) {
	size, event := s.cutUsual(data)
	if size > 0 {
		return size, event, nil
	}
	return s.cutAny(data, last)
}

func (s *sse) cutAny(data []byte, last bool) (int, Event, error) {
	size := s.frameSize(data)
	unended := size == 0 && last // some clients take a last event that lacks its blank line
	if unended {
		size = len(data)
	}
	if size == 0 {
		return 0, Event{}, nil
	}
	frame := string(data[:size])
	event, err := parseSSE(frame)
	hasSpace := event.Data != "" && (strings.HasPrefix(frame, "data: ") || strings.Contains(frame, "\ndata: "))
	event.Irregular = event.Irregular || s.isIrregular(frame)
	event.Unended = unended
	event.LostSpace = s.hasSpace && !hasSpace && event.Data != ""

	*s = sse{
		afterCR:  strings.HasSuffix(frame, "\r"),
		hasLF:    s.hasLF || strings.Contains(frame, "\n"),
		hasSpace: s.hasSpace || hasSpace,
	}
	return size, event, err
}

// isIrregular reports whether clients disagree on a frame's lines. Some end a
// line only at a line feed, and some keep a byte order mark in it.
func (s *sse) isIrregular(frame string) bool {
	hasLF := s.hasLF || strings.Contains(frame, "\n")
	hasLoneCR := s.afterCR || strings.Count(frame, "\r") > strings.Count(frame, "\r\n")
	afterMark, hasMark := strings.CutPrefix(frame, byteOrderMark)
	markHidesField := hasMark && (s.hasLF || strings.HasPrefix(afterMark, "data"))
	return (hasLoneCR && hasLF) || markHidesField
}

// frameSize returns 0 if the frame is not whole yet.
func (s *sse) frameSize(data []byte) int {
	for {
		at := bytes.IndexAny(data[s.scanned:], "\r\n")
		if at < 0 {
			s.scanned = len(data)
			return 0
		}
		s.scanned += at
		lineEnd := data[s.scanned:]
		if string(lineEnd) == "\r" { // the line feed may be in the next chunk
			return 0
		}
		// A keep-alive is a comment, which no blank line need follow.
		isComment := s.lineStart == 0 && data[0] == ':' && !s.afterCR
		isBlank := s.scanned == s.lineStart
		s.scanned++
		if bytes.HasPrefix(lineEnd, []byte("\r\n")) {
			s.scanned++
		}
		if isBlank || (isComment && data[s.scanned-1] == '\n') {
			return s.scanned
		}
		s.lineStart = s.scanned
	}
}

// lines splits a frame at either kind of line end. A CRLF gives an empty line more.
func lines(frame string) iter.Seq[string] {
	return strings.SplitSeq(withLineFeeds(frame), "\n")
}

func withLineFeeds(frame string) string {
	return strings.ReplaceAll(strings.TrimPrefix(frame, byteOrderMark), "\r", "\n")
}

// parseSSE also reads JSON outside any field: Gemini sends errors so, and
// clients disagree on where a line ends.
func parseSSE(frame string) (Event, error) {
	var event Event
	var stray []string
	data := make([]string, 0, 1)
	for line := range lines(frame) {
		field, value, _ := strings.Cut(line, ":")
		switch field {
		case "data":
			data = append(data, strings.TrimPrefix(value, " "))
		case "event":
			event.Name = strings.TrimSpace(value)
		case "", "id", "retry":
		default:
			stray = append(stray, line)
		}
		if event.MidLineData == "" && hasDataInMidLine(line) {
			event.MidLineData = frame
		}
	}
	if !strings.Contains(event.MidLineData, `"`) { // it is no JSON object, then
		event.MidLineData = ""
	}
	event.Data = strings.Join(data, "\n")

	strayText := strings.Join(stray, "\n")
	if !strings.Contains(strayText, "{") {
		return event, nil
	}
	if strings.TrimSpace(event.Data) != "" {
		return event, tool.Unreadable("an event has JSON both inside and outside its data")
	}
	event.Data = strayText
	event.Irregular = true
	return event, nil
}

func hasDataInMidLine(line string) bool {
	if strings.HasPrefix(line, "data:") {
		return false
	}
	at := strings.Index(line, "data: ")
	return at > 0 && MayHoldCall(line[at:])
}

func (*sse) rewrite(frame []byte, data string) []byte {
	var out []byte
	for line := range lines(string(frame)) {
		field, _, _ := strings.Cut(line, ":")
		if field == "event" || field == "id" || field == "retry" {
			out = append(out, line+"\n"...)
		}
	}
	return appendData(out, data)
}

func (*sse) encode(_ trail, events []Event, _ bool) []byte {
	var out []byte
	for _, event := range events {
		if event.Name != "" {
			out = append(out, "event: "+event.Name+"\n"...)
		}
		out = appendData(out, event.Data)
	}
	return out
}

// oneLine joins lines. In JSON a line break is only ever white space.
var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func appendData(out []byte, data string) []byte {
	return append(out, "data: "+oneLine.Replace(data)+"\n\n"...)
}
