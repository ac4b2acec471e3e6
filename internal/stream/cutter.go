package stream

import (
	"bytes"
	"slices"
	"strings"
)

// A Cutter cuts a stream into the frames of SSE, or else into lines. Unlike a
// [Gate] it holds only the frame that is not whole yet.
type Cutter struct {
	events  *sse // nil for lines
	partial []byte
}

// NewCutter returns a Cutter for a kind of body.
func NewCutter(kind Media) *Cutter {
	if kind == MediaSSE {
		return &Cutter{events: &sse{}}
	}
	return &Cutter{}
}

// Cut takes a chunk, and returns the frames that it completes.
func (c *Cutter) Cut(chunk []byte, last bool) []string {
	scanned := len(c.partial)
	c.partial = append(c.partial, chunk...)
	rest := c.partial
	var frames []string
	for len(rest) > 0 {
		size := c.frameSize(rest, scanned)
		if size == 0 && last {
			size = len(rest)
		}
		if size == 0 {
			break
		}
		frames = append(frames, string(rest[:size]))
		rest = rest[size:]
		scanned = 0
	}
	if len(frames) > 0 {
		c.partial = slices.Clone(rest)
	}
	return frames
}

// frameSize returns 0 if the frame is not whole. Its first scanned bytes have been seen before.
func (c *Cutter) frameSize(data []byte, scanned int) int {
	if c.events != nil {
		size := c.events.frameSize(data)
		if size > 0 {
			*c.events = sse{}
		}
		return size
	}
	at := bytes.IndexByte(data[scanned:], '\n')
	if at < 0 {
		return 0
	}
	return scanned + at + 1
}

// Partial returns the start of the frame that is not whole yet.
func (c *Cutter) Partial() []byte { return c.partial }

// A field is one line of SSE, in three parts that make it up again.
type field struct{ prefix, value, end string }

func (f *field) name() string {
	name, _, _ := strings.Cut(strings.TrimPrefix(f.prefix, byteOrderMark), ":")
	return name
}

func fieldsOf(frame string) []field {
	var fields []field
	for frame != "" {
		size := strings.IndexAny(frame, "\r\n")
		if size < 0 {
			size = len(frame)
		}
		next := min(size+1, len(frame))
		if strings.HasPrefix(frame[size:], "\r\n") {
			next++
		}
		f := field{value: frame[:size], end: frame[size:next]}
		name, value, _ := strings.Cut(strings.TrimPrefix(f.value, byteOrderMark), ":")
		if name == "data" || name == "event" || name == "id" || name == "retry" {
			f.value = strings.TrimPrefix(value, " ")
			f.prefix = frame[:size-len(f.value)]
		}
		fields = append(fields, f)
		frame = frame[next:]
	}
	return fields
}

// EditSSE returns a frame with its data, and each line that is no field, as
// edit leaves them. edit also gets the event's name, and may join lines but not
// add any. Every other byte stays.
func EditSSE(frame string, edit func(name, text string) string) string {
	fields := fieldsOf(frame)
	var name string
	var data []string
	for i := range fields {
		switch fields[i].name() {
		case "data":
			data = append(data, fields[i].value)
		case "event":
			name = fields[i].value
		}
	}
	data = strings.Split(edit(name, strings.Join(data, "\n")), "\n")

	var out strings.Builder
	out.Grow(len(frame))
	for _, f := range fields {
		switch {
		case f.prefix == "" && f.value != "":
			f.value = edit("", f.value)
		case f.name() != "data":
		case len(data) == 0:
			continue
		default:
			f.value = data[0]
			data = data[1:]
		}
		out.WriteString(f.prefix)
		out.WriteString(f.value)
		out.WriteString(f.end)
	}
	return out.String()
}

// FrameOf returns data of toolgate's own as one frame of a [Cutter]'s stream.
func FrameOf(kind Media, data string) []byte {
	if kind == MediaSSE {
		return appendData(nil, data)
	}
	return []byte(oneLine.Replace(data) + "\n")
}
