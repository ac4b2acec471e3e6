package authz

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// maxAttributes bounds all of a check but its body. Envoy takes at most 8 MiB of headers, and 60 KiB by default.
const maxAttributes = 8 << 20

var errHugeAttributes = errors.New("the check has over 8 MiB beside its body")

// withoutBody reads a check for which there is no memory, and returns all of it
// but the body: the rest says which pack applies, and how to word the refusal.
func withoutBody(check io.Reader, size int) ([]byte, error) {
	s := shedder{source: bufio.NewReaderSize(check, 64<<10)}
	return s.message(size, tagAttributes, tagRequest, tagHTTP)
}

// A shedder copies a protobuf message from a stream, less the body's field.
type shedder struct {
	source *bufio.Reader
	kept   int // bytes
}

// A fieldHead is all of a field but its content.
type fieldHead struct {
	tag    uint64
	number uint64 // the value, or the length of the content
	length int    // of the content
}

func (h fieldHead) size() int {
	return protowire.SizeVarint(h.tag) + protowire.SizeVarint(h.number) + h.length
}

// readHead reads the start of a field, in a message of which left bytes remain.
func (s *shedder) readHead(left int) (fieldHead, error) {
	tag, tagErr := binary.ReadUvarint(s.source)
	number, numberErr := binary.ReadUvarint(s.source)
	head := fieldHead{tag: tag, number: number}
	kind := protowire.Type(tag & 7)
	if kind == protowire.BytesType {
		head.length = int(min(number, uint64(left)))
	}
	isKnownKind := kind == protowire.BytesType || kind == protowire.VarintType
	if tagErr != nil || numberErr != nil || !isKnownKind || head.size() > left {
		return head, errors.Join(errBrokenMessage, tagErr, numberErr)
	}
	return head, nil
}

// message copies one message. way holds the tags that lead to the one with the body.
func (s *shedder) message(size int, way ...uint64) ([]byte, error) {
	var out []byte
	for size > 0 {
		head, err := s.readHead(size)
		if err != nil {
			return nil, err
		}
		size -= head.size()
		var content []byte
		switch {
		case len(way) == 0 && (head.tag == tagBody || head.tag == tagRawBody):
			if _, err := s.source.Discard(head.length); err != nil {
				return nil, err
			}
			continue
		case len(way) > 0 && head.tag == way[0]:
			content, err = s.message(head.length, way[1:]...)
			head.number = uint64(len(content))
		default:
			content, err = s.keep(head.length)
		}
		if err != nil {
			return nil, err
		}
		out = binary.AppendUvarint(out, head.tag)
		out = binary.AppendUvarint(out, head.number)
		out = append(out, content...)
	}
	return out, nil
}

func (s *shedder) keep(length int) ([]byte, error) {
	const shortestHead = 2
	s.kept += shortestHead + length
	if s.kept > maxAttributes {
		return nil, errHugeAttributes
	}
	content := make([]byte, length)
	_, err := io.ReadFull(s.source, content)
	return content, err
}
