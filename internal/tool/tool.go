// Package tool holds the types that pass between the protocols, the rules and
// the ledger. They name no vendor and no transport.
package tool

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// Limits on one message.
const (
	MaxTools          = 4096
	MaxCalls          = 256
	MaxArgumentValues = 1_000_000
)

// A Tool is offered to a model, or listed by a server.
type Tool struct {
	Name string // empty if it has none that can be read
	// OtherNames are matched too by the lists that restrict, never by those
	// that permit: a vendor's own type and name, or the name without its namespace.
	OtherNames []string
	// CalledAs is a name that a call may give in place of Name: the caller's
	// own for a vendor's tool, or the name without its namespace.
	CalledAs string
	// Entry is the JSON of the list entry that defines it, if one does. One
	// entry may define many tools.
	Entry string
	// Definition is the object in Entry that describes an offered function.
	Definition string
	// List is the JSON pointer to that list, and Index the place in it. With a
	// negative Index, List points at the tool itself.
	List  string
	Index int
	// SeenWhenCalled says that every call to the tool comes back in the
	// response, under the tool's name.
	SeenWhenCalled bool
}

// Path is the JSON pointer to the tool.
func (t *Tool) Path() string {
	if t.Index < 0 {
		return t.List
	}
	return t.List + "/" + strconv.Itoa(t.Index)
}

// Pin identifies the whole of a tool's definition, whatever its key order and
// spacing. A definition that repeats a key has none.
func (t *Tool) Pin() string {
	canonical, err := strictjson.Canonical(t.Entry)
	if err != nil {
		return "none, since it repeats a key or is not valid Unicode"
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(canonical))
}

// A Call is one use of a tool.
type Call struct {
	ID         string   // the vendor's, of a proposed call; it may be empty
	Name       string   // empty if it has none that can be read
	OtherNames []string // as for a [Tool]
	Path       string   // the JSON pointer to the call

	// JSON and Arguments are the same arguments, as text and decoded. Where
	// they came as text that is not strict JSON, both are that string, and Broken
	// says what is wrong with it.
	JSON      string
	Arguments strictjson.Tree
	Broken    string

	// InScript says that the call is made by a script, which is an earlier call of the message.
	InScript bool
	// Repeats says that the script may make it any number of times.
	Repeats bool
	// HasUnknown says that there is an [Unknown] in Arguments.
	HasUnknown bool
}

// IsUnreadable reports whether the call is Broken though its arguments are JSON:
// they have more than one reading, or are over a limit. It goes by the text,
// which is all that a recording keeps.
func (c *Call) IsUnreadable() bool {
	return strings.HasPrefix(c.Broken, strictjson.ErrAmbiguous.Error()) || strings.HasPrefix(c.Broken, strictjson.ErrTooLarge.Error())
}

// AddOtherNames adds those that the call does not have yet. Copies of the call keep theirs.
func (c *Call) AddOtherNames(names ...string) {
	for _, name := range names {
		if name != c.Name && !slices.Contains(c.OtherNames, name) {
			c.OtherNames = append(slices.Clip(c.OtherNames), name)
		}
	}
}
