// Package strictjson proves that a JSON text has only one reading, and then
// lets callers walk it without decoding it.
//
// Parsers differ on invalid UTF-8, on depth and on equal keys. Parse refuses
// the first two, and [Value.Get] the third, for each key that is looked up.
package strictjson

import (
	"errors"
	"fmt"
	"math"
	"unsafe"
)

// MaxDepth is how deep arrays and objects may nest.
const MaxDepth = 256

// The kinds of error that this package wraps.
var (
	ErrMalformed = errors.New("malformed JSON")
	ErrAmbiguous = errors.New("ambiguous JSON")
	ErrTooLarge  = errors.New("JSON over a limit")
)

// A Parser keeps its memory from one text to the next. The zero value is ready.
type Parser struct{ scanner scanner }

// Parse checks that data is exactly one JSON value in valid UTF-8. The value
// shares memory with data, and is valid until the Parser is used again.
func (p *Parser) Parse(data []byte) (Value, error) { return p.parse(data, false) }

func (p *Parser) parse(data []byte, isLenient bool) (Value, error) {
	if len(data) > math.MaxInt32 {
		return Value{}, fmt.Errorf("%w: it is longer than 2 GiB", ErrTooLarge)
	}
	s := &p.scanner
	s.nodes = append(s.nodes[:0], node{}) // the root
	*s = scanner{data: data, isLenient: isLenient, outline: outline{text: stringOf(data), nodes: s.nodes}}
	start := s.skipSpace(0)
	end := s.value(start, 0, 0)
	if end == failed {
		return Value{}, s.err
	}
	if rest := s.skipSpace(end); rest < len(data) {
		s.fail(rest, "data after the value")
		return Value{}, s.err
	}
	s.close(0, start, end)
	return s.at(0), nil
}

// Release drops the Parser's hold on the last text.
func (p *Parser) Release() {
	p.scanner = scanner{outline: outline{nodes: p.scanner.nodes[:0]}}
}

// Parse is [Parser.Parse] with a Parser of its own.
func Parse(data []byte) (Value, error) { return new(Parser).Parse(data) }

// ParseString is [Parse] for a string.
func ParseString(text string) (Value, error) { return Parse(bytesOf(text)) }

// stringOf and bytesOf convert without a copy. Neither side may be changed while the other is in use.
func stringOf(data []byte) string {
	return unsafe.String(unsafe.SliceData(data), len(data)) //nolint:gosec // read only
}

func bytesOf(text string) []byte {
	return unsafe.Slice(unsafe.StringData(text), len(text)) //nolint:gosec // read only
}
