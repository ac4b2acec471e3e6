package differential_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A node is JSON as it is spelled, so it can hold what no decoded value can.
type node struct {
	key      string // with its quotes; empty outside an object
	text     string // a scalar, or the two brackets
	padding  string
	children []*node
}

func parse(text string) *node {
	value := gjson.Parse(text)
	if value.Type != gjson.JSON || text == "[DONE]" {
		return &node{text: text}
	}
	n := &node{text: "[]"}
	if value.IsObject() {
		n.text = "{}"
	}
	for key, member := range value.ForEach {
		child := parse(member.Raw)
		n.children = append(n.children, child)
		child.key = key.Raw
	}
	return n
}

func (n *node) String() string {
	var out strings.Builder
	n.write(&out)
	return out.String()
}

func (n *node) write(out *strings.Builder) {
	if n.key != "" {
		out.WriteString(n.padding + n.key + n.padding + ":")
	}
	out.WriteString(n.padding)
	if n.text != "{}" && n.text != "[]" {
		out.WriteString(n.text)
		return
	}
	out.WriteByte(n.text[0])
	for i, child := range n.children {
		if i > 0 {
			out.WriteByte(',')
		}
		child.write(out)
	}
	out.WriteByte(n.text[1])
}

func (n *node) clone() *node {
	twin := *n
	twin.children = make([]*node, len(n.children))
	for i, child := range n.children {
		twin.children[i] = child.clone()
	}
	return &twin
}

// A place is a node with its parent.
type place struct {
	parent *node
	*node
}

// places lists what is under n and has one of the keys, and all on the way to it.
func (n *node) places(keys ...string) (found []place) {
	for _, child := range n.children {
		below := child.places(keys...)
		if len(below) > 0 || child.hasKey(keys...) {
			found = append(append(found, place{n, child}), below...)
		}
	}
	return found
}

func (n *node) hasKey(keys ...string) bool { return slices.Contains(keys, strings.Trim(n.key, `"`)) }

func (n *node) insert(r *rand.Rand, child *node) {
	n.children = slices.Insert(n.children, r.IntN(len(n.children)+1), child)
}

func (p place) remove() {
	p.parent.children = slices.DeleteFunc(p.parent.children, func(n *node) bool { return n == p.node })
}

// poisoned is a copy in which the names, or else the queries, are forbidden.
func (n *node) poisoned(r *rand.Rand) *node {
	twin := n.clone()
	keys := pick(r, []string{"name", "url", "server_url"}, []string{"name", "query"}, []string{"query"})
	for _, p := range (&node{children: []*node{twin}}).places(keys...) {
		if p.hasKey(keys...) && p.text[0] == '"' {
			p.text = `"` + forbidden + `"`
		}
	}
	return twin
}

// respelled is a quoted text that some decoder could take for the given one.
func respelled(r *rand.Rand, quoted string) string {
	if len(quoted) < 3 || quoted[0] != '"' {
		return quoted
	}
	at := 1 + r.IntN(len(quoted)-2)
	with := func(letter string) string { return quoted[:at] + letter + quoted[at+1:] }
	letter := quoted[at : at+1]
	return pick(r,
		strings.ToUpper(quoted), with(strings.ToUpper(letter)),
		escaped(r, quoted), with(fmt.Sprintf(`\u%04X`, strings.ToUpper(letter)[0])),
		strings.NewReplacer("s", pick(r, "ſ", `\u017f`), "k", "\u212a").Replace(quoted),
		with(letter+pick(r, `\u0000`, `\ud800`, "\xff", "_", " ", "\u200b")),
	)
}

// escaped means the same to every decoder.
func escaped(r *rand.Rand, quoted string) string {
	if len(quoted) < 3 || quoted[0] != '"' || strings.Contains(quoted, `\`) {
		return quoted
	}
	at := 1 + r.IntN(len(quoted)-2)
	return fmt.Sprintf(`%s\u%04x%s`, quoted[:at], quoted[at], quoted[at+1:])
}

// mutateJSON changes one thing at or on the way to one of the keys.
func mutateJSON(r *rand.Rand, root *node, keys ...string) {
	places := root.places(keys...)
	if len(places) == 0 {
		return
	}
	p := pick(r, places...)
	other := pick(r, places...)
	twin := p.poisoned(r)
	switch r.IntN(12) {
	case 0, 1:
		p.parent.insert(r, twin)
	case 2, 3:
		twin.key = respelled(r, twin.key)
		p.parent.insert(r, twin)
	case 4:
		twin.key = respelled(r, twin.key)
		*p.node = *twin
	case 5: // Go merges an empty twin, where others replace
		twin.children = nil
		twin.text = pick(r, twin.text, "null")
		*p.node = *p.poisoned(r)
		p.parent.insert(r, twin)
	case 6:
		p.key = escaped(r, p.key)
		p.text = escaped(r, p.text)
	case 7:
		p.padding = pick(r, " ", "\t", "\r\n", "\n\n ", "\r", pick(r, "\f", "\v", "\u00a0", "\ufeff", "\x00", "/**/"))
	case 8:
		p.remove()
		p.parent.insert(r, p.node)
	case 9:
		if (other.key == "") == (twin.key == "") {
			other.parent.insert(r, twin)
		}
	case 10:
		inner := *twin
		inner.key = ""
		*p.node = *pick(r, &node{key: p.key, text: "[]", children: []*node{&inner}}, &node{key: p.key, text: encode(inner.String())})
	default:
		p.text = respelled(r, p.text)
		if r.IntN(3) == 0 {
			p.remove()
		}
	}
}
