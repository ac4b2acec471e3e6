package holdback

import (
	"bytes"

	"toolgate.example/toolgate/internal/dialect"
)

const (
	whitespace    = " \t\r\n"
	byteOrderMark = "\xEF\xBB\xBF"
	maxSniff      = 4096
)

// sniff goes by the first bytes, as clients that ignore the label do. It
// returns nil while they could still be either framing.
func sniff(data []byte, last, mayBeOpaque bool) framing {
	opening := bytes.TrimLeft(bytes.TrimPrefix(data, []byte(byteOrderMark)), whitespace)
	undecided := len(data) < len(byteOrderMark) || mayBeOpaque && string(opening) == "{"
	for _, field := range [...]string{"data:", "event:", "id:", "retry:", ":"} {
		if bytes.HasPrefix(opening, []byte(field)) {
			return &sse{}
		}
		undecided = undecided || bytes.HasPrefix([]byte(field), opening)
	}
	switch {
	case undecided && !last && len(data) < maxSniff:
		return nil
	case mayBeOpaque && !bytes.HasPrefix(opening, []byte(`{"`)):
		return opaque{}
	default:
		return &values{isArray: bytes.HasPrefix(opening, []byte("["))}
	}
}

// opaque is a download that no client reads for calls.
type opaque struct{}

func (opaque) cut(data []byte, _ bool) (int, dialect.Event, *dialect.Fault) {
	return len(data), dialect.Event{}, nil
}
func (opaque) rewrite(frame []byte, _ string) []byte     { return frame }
func (opaque) ending(sent, []dialect.Event, bool) []byte { return nil }
