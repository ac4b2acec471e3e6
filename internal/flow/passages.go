package flow

import (
	"sort"
	"strings"
	"unsafe"

	"toolgate.example/toolgate/internal/strictjson"
)

// maxEmbedding is how deep JSON inside strings is followed.
const maxEmbedding = 5

// A passage is a text of a conversation, with a number that its list gives a meaning to.
type passage struct {
	text  string
	label int
}

// passages are texts of one kind, which are made ready for searching when a value first needs them.
type passages struct {
	list []passage

	folded *haystack
	ends   []int // of each passage in folded
}

func (p *passages) add(text string, label int) {
	p.list = append(p.list, passage{text: strings.Clone(text), label: label})
}

func (p *passages) size() int {
	size := 0
	for _, one := range p.list {
		size += len(one.text) + int(unsafe.Sizeof(one))
	}
	return size
}

// find returns the label of the first passage in which a needle stands whole.
func (p *passages) find(n needle) (label int, found bool) {
	if p.folded == nil {
		p.fold()
	}
	at := p.folded.firstWhole(n)
	if at < 0 {
		return 0, false
	}
	return p.list[sort.SearchInts(p.ends, at+1)].label, true
}

func (p *passages) fold() {
	all := make([]byte, 0, p.size())
	add := func(text string, _ bool) {
		all = append(appendFolded(all, text), separator...)
	}
	for _, one := range p.list {
		text := unquoted(one.text)
		if strings.Contains(text, `\`) {
			unfold(text, maxEmbedding, add)
		} else {
			add(text, true)
		}
		p.ends = append(p.ends, len(all))
	}
	p.folded = &haystack{text: unsafe.String(unsafe.SliceData(all), len(all))} //nolint:gosec // nothing writes to it again
}

// unquoted is the content of a text that is one JSON string, or else the text.
func unquoted(text string) string {
	if !strings.HasPrefix(text, `"`) {
		return text
	}
	value, err := strictjson.ParseString(text)
	if err != nil {
		return text
	}
	return value.Text()
}

// unfold visits the keys and values of a text that is JSON, without their escapes, or else the text itself.
func unfold(text string, depth int, visit func(text string, isValue bool)) {
	trimmed := strings.TrimSpace(text)
	if depth > 0 && strings.ContainsRune(`{["`, firstRune(trimmed)) {
		if value, err := strictjson.ParseString(trimmed); err == nil {
			unfoldValue(value, depth-1, visit)
			return
		}
	}
	visit(text, true)
}

func unfoldValue(value strictjson.Value, depth int, visit func(text string, isValue bool)) {
	switch {
	case value.IsString():
		unfold(value.Text(), depth, visit)
	case value.IsArray():
		for _, element := range value.Elements() {
			unfoldValue(element, depth, visit)
		}
	case value.IsObject():
		for key, member := range value.Members() {
			visit(key, false)
			unfoldValue(member, depth, visit)
		}
	default:
		visit(value.Raw, true)
	}
}
