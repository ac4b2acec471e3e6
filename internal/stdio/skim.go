package stdio

const (
	// maxSkimmedString is far longer than any id or method.
	maxSkimmedString = 1024
	maxSkeleton      = 1 << 20
)

// A skimmer reduces a line that is too long or broken to a skeleton: its
// messages, with their nested values and long strings emptied. That shows who
// waits for an answer, even where the id comes last, as the TypeScript SDK puts it.
type skimmer struct {
	skeleton []byte

	depth     int
	inString  bool
	isEscaped bool
	stringAt  int  // where the content of the present string begins in the skeleton
	isLong    bool // the present string is left out
}

func skim(text []byte) *skimmer {
	s := new(skimmer)
	s.write(text)
	return s
}

func (s *skimmer) write(piece []byte) {
	for _, c := range piece {
		if s.inString {
			s.writeInString(c)
			continue
		}
		switch c {
		case ' ', '\t', '\r', '\n':
		case '"':
			s.keep(c)
			s.inString = true
			s.isLong = false
			s.stringAt = len(s.skeleton)
		case '{', '[':
			s.keep(c)
			s.depth++
		case '}', ']':
			s.depth--
			s.keep(c)
		default:
			s.keep(c)
		}
	}
}

func (s *skimmer) writeInString(c byte) {
	if c == '"' && !s.isEscaped {
		s.inString = false
		s.keep(c)
		return
	}
	s.isEscaped = c == '\\' && !s.isEscaped
	if len(s.skeleton)-s.stringAt == maxSkimmedString {
		s.isLong = true
		s.skeleton = s.skeleton[:s.stringAt]
	}
	if !s.isLong {
		s.keep(c)
	}
}

func (s *skimmer) keep(c byte) {
	messageDepth := 1
	if len(s.skeleton) > 0 && s.skeleton[0] == '[' {
		messageDepth = 2
	}
	if s.depth <= messageDepth && len(s.skeleton) < maxSkeleton {
		s.skeleton = append(s.skeleton, c)
	}
}
