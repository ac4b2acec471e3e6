package wire

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// At follows keys into a value. An ambiguous key counts as absent, so it is for
// what toolgate writes, and never for what it judges.
func At(value Value, keys ...string) Value {
	for _, key := range keys {
		value, _ = value.Get(key)
	}
	return value
}

// Number reads an index or a count, and returns 0 for anything else.
func Number(value Value) int {
	number, _ := strconv.ParseUint(value.Raw, 10, 31)
	return int(number)
}

// Detached returns a copy of a value that can outlive its event.
func Detached(value Value) Value { return Value{Raw: strings.Clone(value.Raw)} }

// A Member is a change to one member of an object.
type Member struct{ key, json string }

// Set gives a member a value, in JSON. An empty one leaves the member out.
func Set(key, json string) Member { return Member{key: key, json: json} }

// Remove leaves a member out.
func Remove(key string) Member { return Member{key: key} }

// With returns the object with these members in place of its own, however
// often and in whatever letter case it has them. Unlike [strictjson.Value.With],
// it also adds and removes members, and puts the changed ones last.
func With(object Value, changes ...Member) string {
	var members []string
	for key, value := range object.Members() {
		isChanged := slices.ContainsFunc(changes, func(change Member) bool { return strictjson.SameKey(key, change.key) })
		if !isChanged {
			members = append(members, strictjson.Quote(key)+":"+value.Raw)
		}
	}
	for _, change := range changes {
		if change.json != "" {
			members = append(members, strictjson.Quote(change.key)+":"+change.json)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Array makes a list of values that are in JSON.
func Array(values ...string) string { return "[" + strings.Join(values, ",") + "]" }

// Eventf makes an event whose data is formatted.
func Eventf(name, format string, args ...any) stream.Event {
	return stream.Event{Name: name, Data: fmt.Sprintf(format, args...)}
}

// TypedEvent makes an event that repeats its name as its "type", ahead of the formatted members.
func TypedEvent(name, members string, args ...any) stream.Event {
	return Eventf(name, `{"type":%s,%s}`, strictjson.Quote(name), fmt.Sprintf(members, args...))
}
