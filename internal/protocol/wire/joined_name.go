package wire

import (
	"slices"
	"strings"
)

// A joinedName is a call's name in a client that appends each name that comes,
// as OpenAI's SDKs do. So "for" and "bid" are also "forbid".
//
// Some servers repeat the whole name in every chunk. "BashBash" is then a tool
// that no client has, unless the request offered it.
type joinedName struct {
	repeats int    // how often the first name came, before any other
	text    []byte // all the names, once two of them differ
}

// joinName notes a name, before it is added to the draft's Names.
func (a *Assembler) joinName(d *Draft, name string) {
	joined := &d.joinedName
	if name == "" {
		return
	}
	if len(d.Names) == 0 || (len(d.Names) == 1 && name == d.Names[0]) {
		joined.repeats++
		return
	}
	if joined.text == nil {
		a.Keep(len(d.Names[0]) * joined.repeats)
		if a.Err() != nil {
			return
		}
		joined.text = []byte(strings.Repeat(d.Names[0], joined.repeats))
	}
	joined.text = append(joined.text, name...)
	a.Keep(len(name))
}

// joinedNames returns the names that a draft has only in clients that append them.
func (a *Assembler) joinedNames(d *Draft) []string {
	joined := &d.joinedName
	if joined.text != nil {
		return []string{string(joined.text)}
	}
	if joined.repeats < 2 {
		return nil
	}
	// An offered name that is a shorter one repeated is among the aliases for this purpose.
	name := d.Names[0]
	var offered []string
	for alias := range a.Aliases {
		times := len(alias) / len(name)
		if times >= 2 && times <= joined.repeats && alias == strings.Repeat(name, times) {
			offered = append(offered, alias)
		}
	}
	slices.Sort(offered)
	return offered
}
