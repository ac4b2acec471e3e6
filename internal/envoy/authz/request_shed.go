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

// withoutBody reads a check for which there is no room, and returns all of it
// but the body: the rest says which pack applies, and how to word the refusal.
func withoutBody(check io.Reader, size int) ([]byte, error) {
	s := shedder{bufio.NewReaderSize(check, 64<<10), 0}
	return s.message(size, tagAttributes, tagRequest, tagHTTP)
}

type shedder struct {
	*bufio.Reader
	kept int
}

// message follows the tags down to the one that has the body.
func (s *shedder) message(size int, way ...uint64) (out []byte, err error) {
	for size > 0 && err == nil {
		tag, tagErr := binary.ReadUvarint(s)
		number, numberErr := binary.ReadUvarint(s) // the value, or the length of the content
		size -= protowire.SizeVarint(tag) + protowire.SizeVarint(number)
		length := 0
		if tag&7 == delimited {
			length = int(min(number, uint64(max(size, 0))+1))
		}
		size -= length
		if tagErr != nil || numberErr != nil || size < 0 || (tag&7 != delimited && tag&7 != uint64(protowire.VarintType)) {
			return nil, errors.Join(errBrokenMessage, tagErr, numberErr)
		}
		if len(way) == 0 && (tag == tagBody || tag == tagRawBody) {
			_, err = s.Discard(length)
			continue
		}
		var content []byte
		if len(way) > 0 && tag == way[0] {
			content, err = s.message(length, way[1:]...)
			number = uint64(len(content))
		} else if s.kept += 2 + length; s.kept > maxAttributes {
			return nil, errors.New("the check has over 8 MiB beside its body")
		} else {
			content = make([]byte, length)
			_, err = io.ReadFull(s, content)
		}
		out = append(binary.AppendUvarint(binary.AppendUvarint(out, tag), number), content...)
	}
	return out, err
}
