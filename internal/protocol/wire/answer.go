package wire

import (
	"errors"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// maxNesting bounds how deep answers are wrapped in each other.
const maxNesting = 8

var errNestedTooDeep = errors.New("answers are wrapped in each other too deep")

// wrapperKeys are the keys under which vendors, routers and batch files put a whole answer.
var wrapperKeys = [...]string{"message", "response", "body", "result"}

// An Answer is an object that may hold calls: an event, or a message nested in
// one. It is valid while [CallReader.Read] runs.
//
// The keys that hold calls are common words in other JSON too, which may spell
// them as it likes. So an Answer looks a key up strictly only if it holds an
// object or a list, and so could hold a call.
type Answer struct {
	Object Value

	assembler  *Assembler
	depth      int
	hasType    bool
	containers []container
	// keyLengths has a bit for the length of each container's key. Every reader
	// asks for its keys in every event, and this answers most of them.
	keyLengths uint64
}

// A container is a member that is an object or a list.
type container struct {
	foldedKey string
	isObject  bool
}

// readAnswer gives an object to every reader, and then does so with the answers in it.
func (a *Assembler) readAnswer(object Value, depth int) {
	if depth > maxNesting {
		a.Fail(errNestedTooDeep)
		return
	}
	if depth == len(a.answers) {
		a.answers = append(a.answers, &Answer{assembler: a, depth: depth})
	}
	answer := a.answers[depth]
	answer.load(object)
	defer answer.clear()

	for _, reader := range a.Readers {
		reader.Read(answer)
	}
	for _, key := range wrapperKeys {
		if inner := answer.Member(key); inner.Present() {
			answer.ReadNested(inner)
		}
	}
	if output := answer.Member("output"); output.IsObject() { // a list is of items, and no wrapper
		answer.ReadNested(output)
	}
}

func (n *Answer) load(object Value) {
	n.Object = object.Indexed()
	for key, member := range n.Object.Members() {
		if key == "type" || key == "event_type" {
			n.hasType = true
		}
		if member.IsObject() || member.IsArray() {
			folded := strictjson.Fold(key)
			n.containers = append(n.containers, container{foldedKey: folded, isObject: member.IsObject()})
			n.keyLengths |= 1 << len(folded)
		}
	}
}

func (n *Answer) clear() {
	clear(n.containers)
	n.containers = n.containers[:0]
	n.Object = Value{}
	n.hasType = false
	n.keyLengths = 0
}

// IsNested reports whether the answer is inside an event, and not the event itself.
func (n *Answer) IsNested() bool { return n.depth > 0 }

// Member returns the object or the list under a key. Anything else is absent.
func (n *Answer) Member(key string) Value {
	if n.keyLengths&(1<<len(key)) == 0 {
		return Value{}
	}
	return n.findMember(key)
}

func (n *Answer) findMember(key string) Value {
	for _, member := range n.containers {
		if member.is(key) {
			return n.assembler.Get(n.Object, key)
		}
	}
	return Value{}
}

// MayBePiece reports whether the answer could open, extend or close a part of a
// turn: it is an event with a type, or has an object under one of the keys.
func (n *Answer) MayBePiece(keys ...string) bool {
	if n.hasType && !n.IsNested() {
		return true
	}
	for _, member := range n.containers {
		for _, key := range keys {
			if member.isObject && member.is(key) {
				return true
			}
		}
	}
	return false
}

func (c container) is(key string) bool {
	return len(c.foldedKey) == len(key) && strings.EqualFold(c.foldedKey, key)
}

// ReadNested gives an object, or each in a list, to every reader.
func (n *Answer) ReadNested(inner Value) {
	if !inner.Present() {
		return
	}
	for _, object := range inner.Objects() {
		n.assembler.readAnswer(object, n.depth+1)
	}
}

// Label sums up what clients go by when they skip an event. All the pieces of a
// call must have the same one. kind is the type that the answer declares, if any.
func (n *Answer) Label(kind string) string {
	name := n.assembler.Event.Name
	label := "its own name"
	if name == "" || name != kind {
		label = "name " + name
	}
	if n.IsNested() {
		return "nested, " + label
	}
	return label
}

// Index reads a position as clients do: none, or -1, is the first.
func Index(position Value) int {
	if !position.Present() || position.Raw == "0" {
		return 0
	}
	number, _ := strconv.ParseFloat(strings.Trim(position.Raw, `"`), 64) // 0 if it is none
	return int(max(0, min(number, 1<<30)))
}

// IsPlainIndex reports whether every client reads a position as [Index] does.
func IsPlainIndex(position Value) bool {
	isNoDigit := func(c rune) bool { return c < '0' || c > '9' }
	return !position.Present() || !strings.ContainsFunc(strings.Trim(position.Raw, `"`), isNoDigit)
}

// ArgumentText is the text of arguments that came as JSON, or as JSON in a string.
func ArgumentText(arguments Value) string {
	if arguments.IsString() || !arguments.Present() {
		return arguments.Text()
	}
	return arguments.Raw
}

// IsPlaceholder reports whether arguments only keep the place for those to come.
func IsPlaceholder(arguments string) bool {
	arguments = strings.TrimSpace(arguments)
	inside, isObject := strings.CutPrefix(arguments, "{")
	return arguments == "" || (isObject && strings.TrimSpace(inside) == "}")
}

// IsBlank finds the empty call that some servers write beside the real ones.
func IsBlank(name, arguments Value) bool {
	return name.Text() == "" && ArgumentText(arguments) == ""
}
