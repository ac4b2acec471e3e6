package wire

import (
	"errors"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Value is a part of a text that the strict pass has accepted.
type Value = strictjson.Value

// A Cursor looks up keys, and keeps the first error. After one, every key is
// absent, so a reader needs no error handling of its own.
type Cursor struct{ err error }

// Err is the first error, or nil.
func (c *Cursor) Err() error { return c.err }

// Fail keeps err if it is the first.
func (c *Cursor) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Unreadable is the first error as that of a response, or nil.
func (c *Cursor) Unreadable() error {
	if c.err == nil {
		return nil
	}
	return tool.Unreadable(c.err.Error())
}

// Parse runs the strict pass on text.
func (c *Cursor) Parse(text string) Value {
	root, err := strictjson.ParseString(text)
	if err != nil {
		c.Fail(JSONError(err))
	}
	return root
}

// Get returns a member. It fails if the key is there twice, or in another letter case.
func (c *Cursor) Get(object Value, key string) Value {
	if c.err != nil || !object.IsObject() {
		return Value{}
	}
	member, err := object.Get(key)
	if err != nil {
		c.err = JSONError(err)
	}
	return member
}

// Dig follows a path of keys, each as [Cursor.Get] does.
func (c *Cursor) Dig(object Value, keys ...string) Value {
	for _, key := range keys {
		object = c.Get(object, key)
	}
	return object
}

// EitherKey reads a key that protobuf's JSON accepts in two spellings. It also
// returns the spelling that is used.
func (c *Cursor) EitherKey(object Value, camel, snake string) (Value, string) {
	first := c.Get(object, camel)
	second := c.Get(object, snake)
	if second.Raw == "" {
		return first, camel
	}
	if first.Raw != "" {
		c.Fail(tool.Errorf(decision.AmbiguousBody, "the keys %q and %q are one field; send only one", camel, snake))
	}
	return second, snake
}

// Either is [Cursor.EitherKey] without the spelling.
func (c *Cursor) Either(object Value, camel, snake string) Value {
	member, _ := c.EitherKey(object, camel, snake)
	return member
}

// JSONError gives an error of the strict pass its code.
func JSONError(err error) error {
	switch {
	case errors.Is(err, strictjson.ErrAmbiguous):
		return tool.Errorf(decision.AmbiguousBody, "%v", err)
	case errors.Is(err, strictjson.ErrTooLarge):
		return tool.Errorf(decision.TooLarge, "%v", err)
	default:
		return tool.Errorf(decision.MalformedBody, "%v", err)
	}
}
