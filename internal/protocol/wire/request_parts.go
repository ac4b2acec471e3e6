package wire

import (
	"strconv"

	"toolgate.example/toolgate/internal/strictjson"
)

// Child is the pointer to an entry of the list at a pointer. The list may also
// be a lone object, which lenient servers take for a list of one.
func Child(list Value, at string, index int) string {
	if list.IsArray() {
		return at + "/" + strconv.Itoa(index)
	}
	return at
}

// A Field is a member of a request. It is neither absent nor null.
type Field struct {
	Value
	Key    string // as it was sent
	Body   Value  // the request
	BodyAt string // the request's pointer
}

// Path is the JSON pointer to the field.
func (f Field) Path() string { return f.BodyAt + "/" + f.Key }

func (r *RequestReader) readFields(body Value, at string) {
	for key, member := range body.Members() {
		if r.Err() != nil {
			return
		}
		if !member.Present() {
			continue
		}
		for _, read := range r.grammar.fields[strictjson.Fold(key)] {
			read(r, Field{Value: member, Key: key, Body: body, BodyAt: at})
		}
	}
}

// WrapperField is the [FieldReader] of a field that holds a whole request.
func WrapperField(r *RequestReader, field Field) {
	if field.IsObject() {
		r.Inner(field.Value, field.Path())
	}
}

// An Item is an entry of a conversation. Its pointer is built on demand,
// because a history is long and few of its entries bring tools.
type Item struct {
	Value
	at, key string // of the list
	index   int    // negative if the item stands in for the list
}

// LoneItem is an object at a pointer, to be read as if it were in a conversation.
func LoneItem(object Value, at string) *Item { return &Item{Value: object, at: at, index: -1} }

// Path is the JSON pointer to the item.
func (i *Item) Path() string {
	path := i.at
	if i.key != "" {
		path += "/" + i.key
	}
	if i.index >= 0 {
		path += "/" + strconv.Itoa(i.index)
	}
	return path
}

// Conversation has every protocol read the entries of a history, which is
// under a key of the request at a pointer.
func (r *RequestReader) Conversation(list Value, at, key string) {
	if !list.Present() {
		return
	}
	item := &r.item
	*item = Item{at: at, key: key, index: -1}
	for index, object := range list.Objects() {
		if r.Err() != nil {
			return
		}
		item.Value = object
		if list.IsArray() {
			item.index = index
		}
		for _, read := range r.grammar.items {
			read(r, item)
		}
	}
}
