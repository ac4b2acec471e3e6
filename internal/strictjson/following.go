package strictjson

import "iter"

// Following yields the members after a place that is a member's value, up to
// the first that is an object or an array. So it never reads what is nested.
func (p *Place) Following() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		s := scanner{data: bytesOf(p.raw), isLenient: true}
		end := p.End
		if !p.IsNumber {
			end++ // the quote
		}
		for {
			comma := s.skipSpace(end)
			if p.raw[comma] != ',' {
				return
			}
			var member node
			start := s.key(s.skipSpace(comma+1), &member)
			if p.raw[start] == '{' || p.raw[start] == '[' {
				return
			}
			end = s.value(start, 0, noNode)
			if !yield(unquote(p.raw[member.keyStart:member.keyEnd]), Value{Raw: p.raw[start:end]}) {
				return
			}
		}
	}
}
