//go:build !purego

package strictjson

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/sys/cpu"
)

const (
	blockSize = 32
	// A block is checked with the bytes around it: the start of a character, and the digits of a \u escape.
	lookBehind = utf8.UTFMax - 1
	lookAhead  = 4
)

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// skipText moves over the string whose content starts at i, 32 bytes at a time,
// and reports whether what it passed is plain. It passes only valid text, and
// stops between two characters: at the closing quote, or earlier, where it leaves
// a fault or the end of the data to [scanner.quotedFrom].
func skipText(data []byte, i int) (next int, plain bool) {
	if !hasVectors || i < lookBehind {
		return i, true
	}
	next, plain, isClosed := scanBlocks(data, i)
	if isClosed || next == i || data[next-1] < utf8.RuneSelf {
		return next, plain
	}
	// The last character may be cut short, which only the next block would have shown.
	next--
	for !utf8.RuneStart(data[next]) {
		next--
	}
	return next, plain
}

// scanBlocks returns the offset of the closing quote, or i at any fault, or else
// the end of the last whole block, less a backslash that starts an escape there.
//
//go:noescape
func scanBlocks(data []byte, i int) (next int, plain, isClosed bool)

type vector [blockSize]byte

func repeated(pattern ...byte) vector { return vector(bytes.Repeat(pattern, blockSize/len(pattern))) }

// operands are what scanBlocks compares a block with.
type operands struct {
	quote, backslash, space vector
	// escapes has a letter that may follow a backslash at the index of its low four bits. 'r' shares those of 'b'.
	escapes, r, u                vector
	zero, nine, a, five          vector
	x04, x0D, x90, xA0, xBF, xC0 vector
	xDF, xED, xEF, xF4, xF5, xFE vector
}

// Only the assembly reads vectors, which linters cannot see.
var _ = &vectors

var vectors = operands{
	quote: repeated('"'), backslash: repeated('\\'), space: repeated(' '),
	escapes: repeated(0, 0, 'b', 0, 't', 0, 'f', 0, 0, 0, 0, 0, '\\', 0, 'n', '/'), r: repeated('r'), u: repeated('u'),
	zero: repeated('0'), nine: repeated(9), a: repeated('a'), five: repeated(5),
	x04: repeated(0x04), x0D: repeated(0x0D), x90: repeated(0x90), xA0: repeated(0xA0), xBF: repeated(0xBF), xC0: repeated(0xC0),
	xDF: repeated(0xDF), xED: repeated(0xED), xEF: repeated(0xEF), xF4: repeated(0xF4), xF5: repeated(0xF5), xFE: repeated(0xFE),
}
