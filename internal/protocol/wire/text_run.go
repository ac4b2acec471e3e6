package wire

import (
	"slices"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// maxTextEvent bounds what a textRun keeps.
const maxTextEvent = 1 << 10

// A TextShape has every key of a protocol's events that bring only text. Such an
// event must leave each reader and each [Turn] as it was, if it follows one that
// differs only in its words, and whose words are not empty.
type TextShape struct {
	Type       string   // its "type", and its name in SSE if it has one
	Containers []string // may hold objects and lists
	Words      []string // hold the model's words, or padding
	Others     []string
}

// A textRun is a fast path. Most of a stream is one event again and again with
// other words in it, so only the first of such a run needs to be read.
type textRun struct {
	frame stream.Event // without its data
	// literals are the first event's data around its words, up to the padding
	// before its last brace. There are none unless a run is under way.
	literals []string
}

// ContinuesText reports whether an event only adds words to the one that was
// read last. It then holds no call, and need not be read.
func (a *Assembler) ContinuesText(event stream.Event) bool {
	run := &a.text
	rest, isObject := withoutEnd(event.Data)
	event.Data = ""
	if len(run.literals) == 0 || !isObject || event != run.frame {
		return false
	}
	for i, literal := range run.literals {
		if i > 0 {
			rest = skipWords(rest)
		}
		if !strings.HasPrefix(rest, literal) {
			return false
		}
		rest = rest[len(literal):]
	}
	return rest == ""
}

// beginText begins a run if the event that has just been read brings only text.
func (a *Assembler) beginText(root Value) {
	event := a.Event.Event
	isPlain := a.err == nil && !a.Event.IsLoose && !event.Irregular && root.Raw == event.Data
	if !isPlain || a.Holding() || len(event.Data) > maxTextEvent {
		return
	}
	kind := At(root, "type").Text()
	for _, shape := range a.TextShapes {
		isNamedSo := kind == shape.Type && (event.Name == "" || event.Name == kind)
		if isNamedSo && a.text.begin(shape, root) {
			a.text.frame = stream.Event{Name: strings.Clone(event.Name), LostSpace: event.LostSpace}
			return
		}
	}
}

// begin reports whether the event has the shape, and some words.
func (r *textRun) begin(shape *TextShape, event Value) bool {
	data, isObject := withoutEnd(event.Raw)
	if !isObject {
		return false
	}
	var literals []string
	from := 0
	for place := range event.Places() {
		if !shape.has(place) {
			return false
		}
		if !place.IsKey && place.Raw() != "" && slices.Contains(shape.Words, place.Key()) {
			literals = append(literals, strings.Clone(data[from:place.Start]))
			from = place.End
		}
	}
	if literals == nil {
		return false
	}
	literals = append(literals, strings.Clone(data[from:]))
	r.literals = literals
	return true
}

func (s *TextShape) has(place *strictjson.Place) bool {
	for _, level := range place.Levels[:len(place.Levels)-1] {
		if level.Index < 0 && !slices.Contains(s.Containers, level.Key) {
			return false
		}
	}
	key := place.Key()
	return slices.Contains(s.Words, key) || slices.Contains(s.Containers, key) || slices.Contains(s.Others, key)
}

// withoutEnd cuts off an object's last brace, and the spaces with which Anthropic pads before it.
func withoutEnd(data string) (string, bool) {
	data, isObject := strings.CutSuffix(data, "}")
	return strings.TrimRight(data, " "), isObject
}

// skipWords returns what follows a string's content, from its closing quote on.
// It returns nothing if the content is not strict JSON, or has a \u.
func skipWords(text string) string {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && utf8.ValidString(text[:i]):
			return text[i:]
		case c == '"', c < ' ':
			return ""
		case c == '\\':
			i++
			if i == len(text) || strings.IndexByte(`"\/bfnrt`, text[i]) < 0 {
				return ""
			}
		}
	}
	return ""
}
