package reply

import (
	"fmt"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/strictjson"
)

// at follows keys into v. An ambiguous key counts as absent.
func at(v strictjson.Value, keys ...string) strictjson.Value {
	for _, key := range keys {
		v, _ = v.Get(key)
	}
	return v
}

// number reads an index or a count, and 0 for anything else.
func number(v strictjson.Value) int {
	n, _ := strconv.ParseUint(v.Raw, 10, 31)
	return int(n)
}

// A member of an object has its value in JSON. With no value, it is left out.
type member struct{ key, value string }

// with returns the object with these members in place of its own, however
// often and in whatever letter case it has them. Unlike [strictjson.Value.With],
// it also adds and removes members, and puts the changed ones last.
func with(object strictjson.Value, changes ...member) string {
	var members []string
own:
	for key, value := range object.Members() {
		for _, change := range changes {
			if strictjson.SameKey(key, change.key) {
				continue own
			}
		}
		members = append(members, strictjson.Quote(key)+":"+value.Raw)
	}
	for _, change := range changes {
		if change.value != "" {
			members = append(members, strictjson.Quote(change.key)+":"+change.value)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func array(values ...string) string { return "[" + strings.Join(values, ",") + "]" }

// detached lets a value outlive the event that it came in.
func detached(v strictjson.Value) strictjson.Value {
	return strictjson.Value{Raw: strings.Clone(v.Raw)}
}

func eventf(name, format string, args ...any) dialect.Event {
	return dialect.Event{Name: name, Data: fmt.Sprintf(format, args...)}
}

// typedEvent repeats the event's name as its "type", ahead of the members.
func typedEvent(name, members string, args ...any) dialect.Event {
	return eventf(name, `{"type":%s,%s}`, strictjson.Quote(name), fmt.Sprintf(members, args...))
}
