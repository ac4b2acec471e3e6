package strictjson

import (
	"strconv"
	"strings"
)

// A Patch is a set of changes to one value. The zero Patch changes nothing.
type Patch struct {
	// Remove takes the value out of its object or array.
	Remove bool
	// Replace, if set, is the JSON to put in its place.
	Replace string
	// Below has the changes to its members by key, or to its elements by index.
	Below map[string]*Patch
}

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// At returns the patch of the value at a JSON pointer, and adds it if it is new.
func (p *Patch) At(pointer string) *Patch {
	for _, step := range strings.Split(pointer, "/")[1:] {
		p = p.Child(pointerUnescapes.Replace(step))
	}
	return p
}

// Child is [Patch.At] for one key or index.
func (p *Patch) Child(step string) *Patch {
	if p.Below == nil {
		p.Below = map[string]*Patch{}
	}
	if p.Below[step] == nil {
		p.Below[step] = new(Patch)
	}
	return p.Below[step]
}

// Removes reports whether the member or element at one step is taken out.
func (p *Patch) Removes(step string) bool { return p.Below[step] != nil && p.Below[step].Remove }

// Patched returns v with the changes made, in one pass. Every byte outside the
// changed values stays as it is. A change to a value that v lacks does nothing.
func (v Value) Patched(p *Patch) []byte {
	w := patcher{scanner: scanner{data: bytesOf(v.Raw), isLenient: true}, out: make([]byte, 0, len(v.Raw))}
	w.write(0, p)
	return w.out
}

// A patcher copies a text that is known to be JSON.
type patcher struct {
	scanner
	out []byte
}

// write copies the value that starts at an offset, and returns its end.
func (w *patcher) write(start int, p *Patch) (end int) {
	isContainer := w.data[start] == '{' || w.data[start] == '['
	if p != nil && p.Replace == "" && isContainer {
		return w.writeChildren(start, p)
	}
	end = w.value(start, 0, noNode)
	if p != nil && p.Replace != "" {
		w.out = append(w.out, p.Replace...)
	} else {
		w.out = append(w.out, w.data[start:end]...)
	}
	return end
}

// writeChildren is write for an object or an array.
func (w *patcher) writeChildren(start int, p *Patch) (end int) {
	first := w.skipSpace(start + 1)
	w.out = append(w.out, w.data[start:first]...)
	isEmpty := true
	lastEnd := first // of the child before
	next := first
	for index := 0; w.data[next] != '}' && w.data[next] != ']'; index++ {
		step, valueStart := w.step(w.data[start], next, index)
		if p.Removes(step) {
			lastEnd = w.value(valueStart, 0, noNode)
		} else {
			if !isEmpty {
				w.out = append(w.out, w.data[lastEnd:next]...) // the comma
			}
			w.out = append(w.out, w.data[next:valueStart]...)
			lastEnd = w.write(valueStart, p.Below[step])
			isEmpty = false
		}
		next = w.skipSpace(lastEnd)
		if w.data[next] == ',' {
			next = w.skipSpace(next + 1)
		}
	}
	w.out = append(w.out, w.data[lastEnd:next+1]...)
	return next + 1
}

// step returns the key or the index of the child at an offset, and where its value starts.
func (w *patcher) step(bracket byte, start, index int) (step string, valueStart int) {
	if bracket == '[' {
		return strconv.Itoa(index), start
	}
	var member node
	valueStart = w.key(start, &member)
	return unquote(stringOf(w.data[member.keyStart:member.keyEnd])), valueStart
}
