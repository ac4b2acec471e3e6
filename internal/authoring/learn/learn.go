package learn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A Learner gathers tools. What it prints does not depend on their order.
type Learner struct {
	warn  func(string)
	tools map[string]*learnedTool
	items map[tool.Kind]itemSet // a kind that is absent gets no block
	views map[string]bool       // the URIs of the resources that tools name
	notes map[string]bool       // sentences for the top of the pack
	seen  int                   // offers and calls, repeats included

	// pageFollows says that the last listing in the present file had a cursor.
	pageFollows bool
	// wasRefused says that the entry being read was blocked when it was recorded.
	wasRefused bool
}

// New makes a Learner, which hands each warning to warn.
func New(warn func(string)) *Learner {
	return &Learner{
		warn:  warn,
		tools: map[string]*learnedTool{},
		items: map[tool.Kind]itemSet{},
		views: map[string]bool{},
		notes: map[string]bool{},
	}
}

func (l *Learner) warnf(format string, args ...any) { l.warn(fmt.Sprintf(format, args...)) }

// A learnedTool is all that was seen under one name.
type learnedTool struct {
	description     string
	inputs, outputs shapes
	pins            map[string]bool
	arguments       arguments
	wasWanted       bool // it was seen somewhere other than in blocked traffic

	// What its annotations and its schema say about side effects.
	isAnnotated   bool
	acts          bool // it is not read-only
	destroys      bool
	repeatsEffect bool
	keyArgument   string
}

func newTool() *learnedTool {
	return &learnedTool{inputs: shapes{}, outputs: shapes{}, pins: map[string]bool{}, arguments: arguments{}}
}

// use notes a name, and returns its tool. A name that cannot be declared gets a tool that is not kept.
func (l *Learner) use(name string) *learnedTool {
	if objection := undeclarable(name); objection != "" {
		return l.leaveOut(objection)
	}
	return l.keep(name)
}

func (l *Learner) keep(name string) *learnedTool {
	l.seen++
	if l.tools[name] == nil {
		l.tools[name] = newTool()
	}
	t := l.tools[name]
	t.wasWanted = t.wasWanted || !l.wasRefused
	return t
}

func (l *Learner) leaveOut(reason string) *learnedTool {
	l.seen++
	l.notes[reason] = true
	return newTool()
}

// useFunction is use for a name that a client or a server chose freely.
func (l *Learner) useFunction(name string) *learnedTool {
	if tool.ReservedPrefix(name) == "" {
		return l.use(name)
	}
	return l.leaveOut(fmt.Sprintf("the function %s is left out: to declare it would also permit the vendor's tool of that name", quoted(name)))
}

// define learns a function's definition. Of two descriptions or keys it keeps
// the greater, so that the order of the input does not matter.
func (l *Learner) define(d protocol.Definition) *learnedTool {
	t := l.useFunction(d.Name)
	t.description = max(t.description, summary(d.Description))
	t.inputs[d.Input.Raw] = true
	t.isAnnotated = t.isAnnotated || d.Annotations.IsObject()
	if !d.Annotations.IsObject() || member(d.Annotations, "readOnlyHint").Raw == "true" {
		return t
	}
	t.acts = true
	// For a hint that is not given, MCP assumes the worse case.
	t.destroys = t.destroys || member(d.Annotations, "destructiveHint").Raw != "false"
	t.repeatsEffect = t.repeatsEffect || member(d.Annotations, "idempotentHint").Raw != "true"
	for _, required := range member(d.Input, "required").Elements() {
		name := required.Text()
		if strings.EqualFold(strings.ReplaceAll(name, "_", ""), "idempotencyKey") {
			t.keyArgument = max(t.keyArgument, name)
		}
	}
	return t
}

// offers learns the tools of a request, under the names that the engine gives them.
func (l *Learner) offers(tools []tool.Tool) error {
	namesByEntry := map[string][]string{}
	for _, offered := range tools {
		namesByEntry[offered.Entry] = append(namesByEntry[offered.Entry], offered.Name)
	}
	for entry, names := range namesByEntry {
		if err := l.offer(entry, names); err != nil {
			return err
		}
	}
	return nil
}

// offer learns one entry of a request's tools, which may offer several names.
func (l *Learner) offer(entry string, names []string) error {
	definitions, err := protocol.Definitions(entry)
	if err != nil {
		return err
	}
	isDefined := map[string]bool{}
	for _, name := range names {
		isDefined[name] = false
	}
	hasFunction := false
	for _, d := range definitions {
		if _, isOffered := isDefined[d.Name]; isOffered {
			l.define(d)
			isDefined[d.Name] = true
			hasFunction = true
		}
	}
	entryType := member(strictjson.Value{Raw: entry}, "type").Text()
	for name, defined := range isDefined {
		if defined {
			continue
		}
		l.use(name)
		if hasFunction && name == tool.BuiltinPrefix+entryType {
			l.notes[quoted(name)+` comes from a function whose type is not "function"; check its spelling`] = true
		}
	}
	return nil
}

// listing learns a page of tools/list. Only a live server's is pinned, since a
// saved one may have been rewritten by the client that saved it.
func (l *Learner) listing(page *mcp.Message, isLive bool) error {
	tools, err := page.Listed()
	if err != nil {
		return err
	}
	for _, listed := range tools {
		l.noteViews(strictjson.Value{Raw: listed.Entry})
		definitions, err := protocol.Definitions(listed.Entry)
		if err != nil {
			return err
		}
		if len(definitions) == 0 || definitions[0].Name != listed.Name {
			l.useFunction(listed.Name)
			continue
		}
		t := l.define(definitions[0])
		if isLive {
			t.outputs[definitions[0].Output.Raw] = true
			t.pins[listed.Pin()] = true
		}
	}
	return nil
}

// member returns an object's member. It is for keys whose absence is harmless,
// so an ambiguous key counts as absent.
func member(object strictjson.Value, key string) strictjson.Value {
	found, _ := object.Get(key)
	return found
}

func sorted[T any](set map[string]T) []string { return slices.Sorted(maps.Keys(set)) }
