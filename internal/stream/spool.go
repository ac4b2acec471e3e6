package stream

import (
	"bytes"
	"iter"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// BlockSize is how many held bytes are compressed at a time.
const BlockSize = 32 << 10

// A Spool is a sequence of bytes, parts of which may be compressed. A call that
// comes in small deltas repeats each event's envelope, and is many times the
// size of its arguments. Compressed, it is about their size.
type Spool struct {
	blocks     []block
	tail       []byte // comes after the blocks
	blocksLen  int    // of the bytes that the blocks stand for
	blocksSize int    // of the blocks in memory
}

type block struct {
	data       []byte
	compressed bool
}

// The options are constant and valid, so neither constructor fails.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(BlockSize))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return d
	})
)

// SpoolOf is data as a Spool, with no copy.
func SpoolOf(data []byte) Spool { return Spool{tail: data} }

// Len counts the bytes.
func (s *Spool) Len() int { return s.blocksLen + len(s.tail) }

// Size is the memory that the bytes take.
func (s *Spool) Size() int { return s.blocksSize + len(s.tail) }

// Pieces yields the bytes in order. A piece is valid until the next one.
func (s *Spool) Pieces() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var buffer []byte
		for _, b := range s.blocks {
			buffer = b.appendTo(buffer[:0])
			if !yield(buffer) {
				return
			}
		}
		if len(s.tail) > 0 {
			yield(s.tail)
		}
	}
}

// Bytes returns all the bytes at once.
func (s *Spool) Bytes() []byte {
	if len(s.blocks) == 0 {
		return s.tail
	}
	return s.AppendTo(make([]byte, 0, s.Len()))
}

// AppendTo appends all the bytes to a slice.
func (s *Spool) AppendTo(out []byte) []byte {
	for _, b := range s.blocks {
		out = b.appendTo(out)
	}
	return append(out, s.tail...)
}

func (b block) appendTo(out []byte) []byte {
	if !b.compressed {
		return append(out, b.data...)
	}
	out, err := decoder().DecodeAll(b.data, out)
	if err != nil {
		panic("stream: a held block is damaged: " + err.Error()) // it never left this process's memory
	}
	return out
}

// write adds bytes as they are.
func (s *Spool) write(data []byte) { s.tail = append(s.tail, data...) }

// Append adds bytes, and compresses each block that they fill.
func (s *Spool) Append(data []byte) {
	for len(s.tail)+len(data) >= BlockSize {
		missing := BlockSize - len(s.tail)
		s.write(data[:missing])
		data = data[missing:]
		compressed := bytes.Clone(encoder().EncodeAll(s.tail, nil)) // without its spare capacity
		s.addBlock(block{data: compressed, compressed: true}, BlockSize)
		s.tail = s.tail[:0]
	}
	s.write(data)
}

func (s *Spool) addBlock(b block, length int) {
	s.blocks = append(s.blocks, b)
	s.blocksLen += length
	s.blocksSize += len(b.data)
}

// moveFrom adds all the bytes of another Spool, and empties it.
func (s *Spool) moveFrom(other *Spool) {
	if len(other.blocks) > 0 && len(s.tail) > 0 {
		s.addBlock(block{data: s.tail}, len(s.tail))
		s.tail = nil
	}
	for _, b := range other.blocks {
		s.addBlock(b, BlockSize)
	}
	s.write(other.tail)
	*other = Spool{}
}
