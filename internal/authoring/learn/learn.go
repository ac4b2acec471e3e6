// Package learn writes a pack that allows the tools which it has been shown.
package learn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A Learner gathers tools. What it prints does not depend on their order.
type Learner struct {
	warn  func(string)
	tools map[string]*learnedTool
	notes map[string]bool // sentences for the top of the pack
	seen  int             // offers and calls, repeats included
	// pageFollows says that the last listing in the present file had a cursor.
	pageFollows bool
	// wasRefused says that what is being read was blocked when it was recorded.
	wasRefused bool
}

// New makes a Learner, which hands each warning to warn.
func New(warn func(string)) *Learner {
	return &Learner{warn: warn, tools: map[string]*learnedTool{}, notes: map[string]bool{}}
}

func (l *Learner) warnf(format string, args ...any) { l.warn(fmt.Sprintf(format, args...)) }

// A learnedTool is all that was seen under one name.
type learnedTool struct {
	description     string
	inputs, outputs shapes
	pins            map[string]bool
	wasWanted       bool // somewhere other than in traffic that was blocked
	destroys        bool // by its own account
	repeatsEffect   bool
	keyArgument     string
}

func newTool() *learnedTool {
	return &learnedTool{inputs: shapes{}, outputs: shapes{}, pins: map[string]bool{}}
}

// use notes a name. One that cannot be declared gets a tool that is not kept.
func (l *Learner) use(name string) *learnedTool {
	l.seen++
	if l.tools[name] == nil {
		if objection := undeclarable(name); objection != "" {
			l.notes[objection] = true
			return newTool()
		}
		l.tools[name] = newTool()
	}
	t := l.tools[name]
	t.wasWanted = t.wasWanted || !l.wasRefused
	return t
}

// useFunction is use for a name that a client or a server chose freely.
func (l *Learner) useFunction(name string) *learnedTool {
	if tool.ReservedPrefix(name) == "" {
		return l.use(name)
	}
	l.notes[fmt.Sprintf("the function %s is left out: to declare it would also permit the vendor's tool of that name", quoted(name))] = true
	l.seen++
	return newTool()
}

func (l *Learner) define(d dialect.Definition) *learnedTool {
	t := l.useFunction(d.Name)
	t.description = max(t.description, summary(d.Description))
	t.inputs[d.Input.Raw] = true
	if !d.Annotations.IsObject() || member(d.Annotations, "readOnlyHint").Raw == "true" {
		return t
	}
	// MCP takes the worse for a hint that is not given.
	t.destroys = t.destroys || member(d.Annotations, "destructiveHint").Raw != "false"
	t.repeatsEffect = t.repeatsEffect || member(d.Annotations, "idempotentHint").Raw != "true"
	for _, required := range member(d.Input, "required").Elements() {
		if name := required.Text(); strings.EqualFold(strings.ReplaceAll(name, "_", ""), "idempotencyKey") {
			t.keyArgument = max(t.keyArgument, name)
		}
	}
	return t
}

// offers learns the tools of a request, as the gate has named them.
func (l *Learner) offers(tools []tool.Tool) error {
	byEntry := map[string][]string{}
	for _, offered := range tools {
		byEntry[offered.Entry] = append(byEntry[offered.Entry], offered.Name)
	}
	for entry, names := range byEntry {
		if fault := l.offer(entry, names); fault != nil {
			return fault
		}
	}
	return nil
}

func (l *Learner) offer(entry string, names []string) error {
	definitions, fault := dialect.Definitions(entry)
	isDefined := map[string]bool{}
	hasFunction := false
	for _, name := range names {
		isDefined[name] = false
	}
	for _, d := range definitions {
		if _, isOffered := isDefined[d.Name]; isOffered {
			l.define(d)
			isDefined[d.Name] = true
			hasFunction = true
		}
	}
	kind := member(strictjson.Value{Raw: entry}, "type").Text()
	for name, defined := range isDefined {
		if defined {
			continue
		}
		l.use(name)
		if hasFunction && name == tool.BuiltinPrefix+kind {
			l.notes[quoted(name)+` comes from a function whose type is not "function"; check its spelling`] = true
		}
	}
	return fault
}

// listing learns a page of tools/list. Only a live server's is pinned, since a
// saved one may have been rewritten by the client that saved it.
func (l *Learner) listing(page *mcp.Message, isLive bool) error {
	tools, fault := page.Listed()
	if fault != nil {
		return fault
	}
	for _, listed := range tools {
		definitions, fault := dialect.Definitions(listed.Entry)
		if fault != nil {
			return fault
		}
		if len(definitions) == 0 || definitions[0].Name != listed.Name {
			l.useFunction(listed.Name)
		} else if t := l.define(definitions[0]); isLive {
			t.outputs[definitions[0].Output.Raw] = true
			t.pins[listed.Pin()] = true
		}
	}
	return nil
}

// member is for keys whose absence is harmless, so an ambiguous one is absent.
func member(object strictjson.Value, key string) strictjson.Value {
	found, _ := object.Get(key)
	return found
}

func sorted[T any](set map[string]T) []string { return slices.Sorted(maps.Keys(set)) }
