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
	opening := bytes.TrimLeft(bytes.TrimPrefix(data, []byte(byteOrderMark)), whitespace)
	if opensAsAWS(data) {
		return &aws{}
	}
	inside := bytes.TrimLeft(bytes.TrimPrefix(opening, []byte("[")), whitespace)
	key, isObject := bytes.CutPrefix(inside, []byte("{"))
	key = bytes.TrimLeft(key, whitespace)
	undecided := len(data) < len(byteOrderMark) || (data[0] == 0 && len(data) < preludeSize) || (mayBeOpaque && len(key) == 0)
	for _, field := range [...]string{"data:", "event:", "id:", "retry:", ":"} {
		if bytes.HasPrefix(opening, []byte(field)) {
			return &sse{}
		}
		undecided = undecided || bytes.HasPrefix([]byte(field), opening)
	}
	switch {
	case undecided && !last && len(data) < maxSniff:
		return nil
	case mayBeOpaque && (!isObject || !bytes.HasPrefix(key, []byte(`"`))):
		return opaque{}
	default:
		return &values{isArray: bytes.HasPrefix(opening, []byte("["))}
	}
}

// opaque is a download that no client reads for calls.
type opaque struct{}

func (opaque) cut(data []byte, _ bool) (int, Event, error) {
	return len(data), Event{}, nil
}
func (opaque) rewrite(frame []byte, _ string) []byte { return frame }
func (opaque) encode(trail, []Event, bool) []byte    { return nil }
