package redact

import (
	"encoding/binary"
	"strings"
)

// frameHeader is the length of what Docker writes before each piece of output:
// the stream's number, three zeros, and the piece's length.
const frameHeader = 8

// dockerFrames cuts a text into Docker's frames. It returns nil unless that is all of it.
func dockerFrames(text string) []string {
	var frames []string
	for text != "" {
		if len(text) < frameHeader || text[0] > 2 || text[1:4] != "\x00\x00\x00" {
			return nil
		}
		end := frameHeader + int(binary.BigEndian.Uint32([]byte(text[4:frameHeader])))
		if end > len(text) {
			return nil
		}
		frames = append(frames, text[:end])
		text = text[end:]
	}
	return frames
}

// framed redacts the output in Docker's frames as one text, and gives each frame its new length.
func (r *Redactor) framed(frames []string) string {
	var output strings.Builder
	for _, frame := range frames {
		output.WriteString(frame[frameHeader:])
	}
	text := output.String()
	found := r.Text(text)
	var out []byte
	copied := 0
	end := 0
	for _, frame := range frames {
		end += len(frame) - frameHeader
		var piece []byte
		for len(found) > 0 && found[0].Start < end {
			piece = append(piece, text[copied:found[0].Start]...)
			piece = append(piece, found[0].Placeholder...)
			copied = found[0].End
			found = found[1:]
		}
		if copied < end {
			piece = append(piece, text[copied:end]...)
			copied = end
		}
		out = append(out, frame[:4]...)
		out = binary.BigEndian.AppendUint32(out, uint32(len(piece))) //nolint:gosec // A body is far shorter.
		out = append(out, piece...)
	}
	return string(out)
}
