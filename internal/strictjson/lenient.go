package strictjson

// maxLenientDepth is as deep as Go's encoding/json goes, and deeper than Python's.
const maxLenientDepth = 10000

// ParseLenient also accepts what real servers send and lenient clients take:
// NaN, Infinity and -Infinity, invalid UTF-8 in strings, and deep nesting. None
// of these moves the bounds of a value, so every parser that accepts the text
// finds the same members in it.
//
// The value may be walked, but a part of it must pass [Parse] before it is
// given to [Value.Decode], [Value.Strings] or [Value.Pointer].
func (p *Parser) ParseLenient(text string) (Value, error) { return p.parse(bytesOf(text), true) }

// ParseLenient is [Parser.ParseLenient] with a Parser of its own.
func ParseLenient(text string) (Value, error) { return new(Parser).ParseLenient(text) }

// WasLoose reports whether the last text needed the leniency of [Parser.ParseLenient].
func (p *Parser) WasLoose() bool { return p.scanner.isLoose }

// tolerate is called at something that is not strict JSON, and reports whether the scan goes on.
func (s *scanner) tolerate() bool {
	s.isLoose = true
	return s.isLenient
}

// nonFinite scans a word that Python writes for a number.
func (s *scanner) nonFinite(i int, word string) int {
	if !s.tolerate() {
		return s.fail(i, "expected a value")
	}
	return s.word(i, word)
}
