package tool

import (
	"strconv"
	"strings"
)

// MaxItems bounds the resources and prompts that one request names.
const MaxItems = 4096

// A Kind is one of the things that a tool server lists. Its text is stored in recordings.
type Kind string

// The kinds.
const (
	KindTool     Kind = "tool"
	KindResource Kind = "resource"
	KindPrompt   Kind = "prompt"
)

// An Item is a resource or a prompt that a client asks for, or a server lists.
type Item struct {
	Kind Kind
	Name string // of a resource, its URI; empty if it has none that can be read
	// IsTemplate says that Name is a URI template, which stands for many resources.
	IsTemplate bool
	Path       string // the JSON pointer to it
}

// WithoutSecrets is the item's name, without the user, password, query and fragment of a URI.
func (i *Item) WithoutSecrets() string {
	if i.Kind != KindResource {
		return i.Name
	}
	if !i.IsTemplate {
		return redactedURL(i.Name)
	}
	// From its first expression on, a template has only the names of variables.
	start, rest, hasExpression := strings.Cut(i.Name, "{")
	if !hasExpression {
		return redactedURL(start)
	}
	return redactedURL(start) + "{" + rest
}

// Quoted is the item's name as a message shows it.
func (i *Item) Quoted() string { return strconv.Quote(Display(i.WithoutSecrets())) }

// Label names the item where a decision names tools. It shares no memory with the item.
func (i *Item) Label() string { return Display(string(i.Kind) + ":" + i.WithoutSecrets()) }
