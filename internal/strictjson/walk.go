package strictjson

import (
	"iter"
	"strings"
)

// A Place is one key or string of a value, with the way to it.
type Place struct {
	// Start and End are the offsets of its content, between the quotes.
	Start, End int
	IsKey      bool
	IsNumber   bool // its content is then all of it
	// Levels are the objects and arrays around it, outermost first.
	Levels []Level

	raw     string
	decoded []byte
	isPlain bool // ASCII with no escapes
}

// A Level is an object or an array, and the child of it that leads to a [Place].
type Level struct {
	Key   string // decoded; empty in an array
	Index int    // -1 in an object

	Start int   // of the object or array
	value Value // once it has been asked for
}

// Places yields every key and string in v, in one pass. Each is valid only until the next.
func (v Value) Places() iter.Seq[*Place] { return v.places(false) }

// PlacesWithNumbers is [Value.Places], and yields the numbers too.
func (v Value) PlacesWithNumbers() iter.Seq[*Place] { return v.places(true) }

func (v Value) places(withNumbers bool) iter.Seq[*Place] {
	return func(yield func(*Place) bool) {
		s := scanner{data: bytesOf(v.Raw), isLenient: true}
		p := &Place{raw: v.Raw, Levels: make([]Level, 0, 16)}
		for i := 0; i < len(v.Raw); i++ {
			c := v.Raw[i]
			p.IsNumber = withNumbers && (isDigit(c) || c == '-')
			if c != '"' && !p.IsNumber {
				p.pass(i)
				continue
			}
			i = p.read(&s, i) - 1
			if !yield(p) {
				return
			}
			p.IsKey = false
		}
	}
}

// read takes the string or the number at an offset, and returns its end.
func (p *Place) read(s *scanner, start int) (end int) {
	if p.IsNumber {
		p.Start = start
		p.End = s.value(start, 0, noNode)
		return p.End
	}
	end, p.isPlain = s.quoted(start)
	p.Start = start + 1
	p.End = end - 1
	if !p.IsKey {
		return end
	}
	level := &p.Levels[len(p.Levels)-1]
	level.Key = p.Raw()
	if !p.isPlain {
		level.Key = unquote(p.raw[start:end])
	}
	return end
}

// pass takes a byte outside the strings.
func (p *Place) pass(offset int) {
	last := len(p.Levels) - 1
	switch p.raw[offset] {
	case '{':
		p.Levels = append(p.Levels, Level{Index: -1, Start: offset})
		p.IsKey = true
	case '[':
		p.Levels = append(p.Levels, Level{Start: offset})
	case '}', ']':
		p.Levels = p.Levels[:last]
		p.IsKey = false
	case ',':
		p.IsKey = p.Levels[last].Index < 0
		if !p.IsKey {
			p.Levels[last].Index++
		}
	}
}

// Raw is the string's content as it was written.
func (p *Place) Raw() string { return p.raw[p.Start:p.End] }

// Text is the string's content, decoded. It is valid only until the next call.
func (p *Place) Text() string {
	if p.isPlain || strings.IndexByte(p.Raw(), '\\') < 0 {
		return p.Raw()
	}
	p.decoded = appendUnescaped(p.decoded[:0], p.Raw())
	return stringOf(p.decoded)
}

// Key is that of the member which the string is, or names. It is empty for an array's element.
func (p *Place) Key() string {
	if len(p.Levels) == 0 {
		return ""
	}
	return p.Levels[len(p.Levels)-1].Key
}

// Container returns the whole object or array at one of the levels. It is scanned once, however often it is asked for.
func (p *Place) Container(depth int) Value {
	level := &p.Levels[depth]
	if level.value.Raw == "" {
		s := scanner{data: bytesOf(p.raw), isLenient: true}
		level.value = Value{Raw: p.raw[level.Start:s.value(level.Start, 0, noNode)]}.Indexed()
	}
	return level.value
}
