package openai

import (
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// maxNamespaceName bounds what is copied into the name of each of a namespace's tools.
const maxNamespaceName = 256

// readNamespace reads the tools in a namespace, and names them after it.
func readNamespace(r *wire.RequestReader, entry wire.Value, place wire.Place) (understood bool) {
	namespace := r.Get(entry, "name").Text()
	if len(namespace) > maxNamespaceName {
		r.Fail(tool.Errorf(decision.TooLarge, "a namespace's name is over %d bytes; shorten it", maxNamespaceName))
		return false
	}
	members := r.Get(entry, "tools")
	before := len(r.Found.Tools)
	r.NestedToolList(members, place.Within("tools"))
	for i := before; i < len(r.Found.Tools); i++ {
		offered := &r.Found.Tools[i]
		if len(offered.Name) > wire.MaxOtherName {
			r.Fail(tool.Errorf(decision.TooLarge, "a tool in a namespace has a name of over %d bytes; shorten it", wire.MaxOtherName))
			return false
		}
		moveIntoNamespace(offered, namespace)
	}
	return members.Present()
}

func moveIntoNamespace(offered *tool.Tool, namespace string) {
	name, otherNames := InNamespace(namespace, offered.Name)
	switch {
	case name == offered.Name:
	case tool.ReservedPrefix(offered.Name) != "", offered.CalledAs != "":
		// A vendor's tool is the same wherever it is listed, and a call gives
		// only the innermost of two namespaces.
		otherNames = []string{name}
	default:
		offered.CalledAs = offered.Name
		offered.Name = name
	}
	offered.OtherNames = append(otherNames, offered.OtherNames...)
}

// readItemTools reads the tools that an entry of a conversation adds.
func readItemTools(r *wire.RequestReader, item *wire.Item) {
	tools := r.Get(item.Value, "tools")
	switch {
	case !tools.Present():
	case isOnlyOfType(r, item, "mcp_list_tools"): // it records what a server said
	case tools.IsObject() && isOnlyOfType(r, item, "configuration_update"):
		readToolUpdate(r, tools, item.Path()+"/tools")
	default:
		r.ToolList(tools, item.Path()+"/tools")
	}
	readAttachments(r, item)
}

// isOnlyOfType reports whether an item is of a type and nothing else. With a
// role, it is a message to a server that ignores its type.
func isOnlyOfType(r *wire.RequestReader, item *wire.Item, kind string) bool {
	return r.Get(item.Value, "type").Text() == kind && !r.Get(item.Value, "role").Present()
}

// readToolUpdate passes over references, which only point at an offered tool.
func readToolUpdate(r *wire.RequestReader, update wire.Value, at string) {
	for _, key := range [...]string{"add", "replace"} {
		for change, place := range r.Entries(r.Get(update, key), wire.PlaceAt(at+"/"+key)) {
			if definition := r.Get(change, "definition"); definition.Present() {
				r.ToolList(definition, place.Path()+"/definition")
			} else if !r.Get(change, "reference").Present() {
				r.Offer(place, "")
			}
		}
	}
}

// readAttachments reads the tools that a thread's message hands its files to.
func readAttachments(r *wire.RequestReader, message *wire.Item) {
	list := r.Get(message.Value, "attachments")
	for i, attachment := range list.Objects() {
		r.ToolsOf(attachment, wire.Child(list, message.Path()+"/attachments", i))
	}
}

// hasLocalEnvironment reports whether a shell is the caller's, and not one in the vendor's container.
func hasLocalEnvironment(c *wire.Cursor, entry wire.Value) bool {
	environment := c.Get(entry, "environment")
	return !environment.Present() || c.Get(environment, "type").Text() == "local"
}

func executesOnClient(c *wire.Cursor, entry wire.Value) bool {
	return c.Get(entry, "execution").Text() == "client"
}

// isComputerPreview tells OpenAI's tool from Gemini's of the same name, whose
// actions are called under names of their own, to which Google adds.
func isComputerPreview(c *wire.Cursor, entry wire.Value) bool {
	return c.Get(entry, "type").Text() == "computer_use_preview"
}
