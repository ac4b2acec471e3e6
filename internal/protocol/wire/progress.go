package wire

// A jsonProgress follows the strings and brackets of JSON that comes in pieces,
// so that nothing is scanned twice to learn whether it has ended. It checks no grammar.
type jsonProgress struct {
	depth       int
	inString    bool
	isEscaped   bool
	lastVisible byte // outside any string; 0 before the first
}

func (p *jsonProgress) scan(piece string) {
	for i := range len(piece) {
		c := piece[i]
		if p.inString {
			p.inString = p.isEscaped || c != '"'
			p.isEscaped = !p.isEscaped && c == '\\'
			continue
		}
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			p.inString = true
		case '{', '[':
			p.depth++
		case '}', ']':
			p.depth--
		}
		p.lastVisible = c
	}
}

// isComplete reports whether something has come, and all that it opened is closed.
func (p *jsonProgress) isComplete() bool {
	return p.lastVisible != 0 && p.depth <= 0 && !p.inString
}

func (p *jsonProgress) isClosedObject() bool { return p.isComplete() && p.lastVisible == '}' }
