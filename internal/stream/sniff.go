package stream

import "bytes"

const (
	whitespace    = " \t\r\n"
	byteOrderMark = "\xEF\xBB\xBF"
	maxSniff      = 4096
)

// sniff goes by the first bytes, as clients that ignore the label do. It
// returns nil while they could still be more than one framing.
func sniff(data []byte, last, mayBeOpaque bool) framer {
	if opensAsAWS(data) {
		return &aws{}
	}
	opening := skipSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	mayBeSSE := false
	for _, field := range [...]string{"data:", "event:", "id:", "retry:", ":"} {
		if bytes.HasPrefix(opening, []byte(field)) {
			return &sse{}
		}
		mayBeSSE = mayBeSSE || bytes.HasPrefix([]byte(field), opening)
	}

	// Events in JSON open with a key: {"… or [{"…
	element, isArray := bytes.CutPrefix(opening, []byte("["))
	members, isObject := bytes.CutPrefix(skipSpace(element), []byte("{"))
	key := skipSpace(members)
	opensWithKey := isObject && bytes.HasPrefix(key, []byte(`"`))

	mayBeMark := len(data) < len(byteOrderMark)
	mayBeAWS := len(data) < preludeSize && bytes.HasPrefix(data, []byte{0})
	awaitsKey := mayBeOpaque && len(key) == 0
	isUndecided := mayBeSSE || mayBeMark || mayBeAWS || awaitsKey
	switch {
	case isUndecided && !last && len(data) < maxSniff:
		return nil
	case mayBeOpaque && !opensWithKey:
		return opaque{}
	default:
		return &values{isArray: isArray}
	}
}

func skipSpace(data []byte) []byte { return bytes.TrimLeft(data, whitespace) }

// opaque is a download that no client reads for calls.
type opaque struct{}

func (opaque) cut(data []byte, _ bool) (int, Event, error) {
	return len(data), Event{}, nil
}
func (opaque) rewrite(frame []byte, _ string) []byte { return frame }
func (opaque) encode(trail, []Event, bool) []byte    { return nil }
