package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/strictjson"
)

// A field is a gjson path into a call's arguments. Its plain steps are taken
// here, because gjson would miss "Recipients", which a Go handler accepts.
type field struct {
	steps []string // keys, indexes, and "#" for each entry of a list
	query string   // the rest, from the first step that is none of those
}

// A spot is a value that a field leads to.
type spot struct {
	pointer string
	value   tree
	derived bool // a query made the value, so its parts have no pointers
}

func (s spot) below(steps string, value tree) spot {
	if !s.derived {
		s.pointer += steps
	}
	s.value = value
	return s
}

var (
	plainStep = regexp.MustCompile(`^(#|(?:\\.|[^.\\*?#@|{\[!])(?:\\.|[^.\\*?|])*)(?:\.|$)`)
	escaped   = regexp.MustCompile(`\\(.)`)
	notGJSON  = regexp.MustCompile(`^$|^[/.]|^\$\.|\w\[[\d*]*\]`)
	queryWord = regexp.MustCompile(`[\w-]+`)
)

func (l *Loader) fields(paths []packfile.At[string]) []field {
	fields := make([]field, len(paths))
	for i, path := range paths {
		if notGJSON.MatchString(path.Value) {
			l.File.Errorf(path.Position, "a field is a gjson path, such as to, message.cc or people.#.email")
		}
		fields[i].steps, fields[i].query = splitPath(path.Value)
	}
	return fields
}

func splitPath(rest string) (steps []string, query string) {
	for step := plainStep.FindStringSubmatch(rest); step != nil; step = plainStep.FindStringSubmatch(rest) {
		steps = append(steps, escaped.ReplaceAllString(step[1], "$1"))
		rest = rest[len(step[0]):]
	}
	return steps, rest
}

// spots fails where a handler could find a value that the path does not.
func spots(fields []field, arguments tree) (found []spot, err error) {
	for _, f := range fields {
		found, err = f.follow(found, spot{value: arguments}, f.steps)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (f *field) follow(found []spot, at spot, steps []string) (_ []spot, err error) {
	if len(steps) == 0 && f.query == "" {
		return append(found, at), nil
	}
	// Some servers decode a string where they expect an object or a list.
	if text, isText := at.value.(string); isText && opensAsJSON(text) {
		return nil, fmt.Errorf("%s JSON inside a string; send it as JSON", subject(at.pointer, "is", "are"))
	}
	if len(steps) == 0 {
		return f.ask(found, at)
	}
	switch value := at.value.(type) {
	case []tree:
		return f.followList(found, at, value, steps)
	case object:
		if steps[0] == "#" { // one entry, without its list
			return f.follow(found, at, steps[1:])
		}
		if err := recased(value, steps[0]); err != nil {
			return nil, err
		}
		if member, present := value[steps[0]]; present {
			return f.follow(found, at.below(strictjson.Step(steps[0]), member), steps[1:])
		}
	default:
		if steps[0] == "#" || steps[0] == "0" {
			return f.follow(found, at, steps[1:])
		}
	}
	return found, nil
}

// followList takes a key for that key of each entry, where gjson would find nothing.
func (f *field) followList(found []spot, at spot, list []tree, steps []string) (_ []spot, err error) {
	only, notIndex := strconv.Atoi(steps[0])
	if notIndex == nil || steps[0] == "#" {
		steps = steps[1:]
	}
	if notIndex != nil && len(steps) == 0 && f.query == "" {
		return append(found, at), nil
	}
	for i, entry := range list {
		if notIndex == nil && i != only {
			continue
		}
		here := at.below("/"+strconv.Itoa(i), entry)
		if _, isText := entry.(string); isText { // often short for the object that has it
			found = append(found, here)
		} else if found, err = f.follow(found, here, steps); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// ask hands the rest of the path to gjson.
func (f *field) ask(found []spot, at spot) ([]spot, error) {
	if err := recasedAnywhere(at.value, queryWord.FindAllString(f.query, -1)); err != nil {
		return nil, err
	}
	document, err := json.Marshal(at.value)
	if result := gjson.GetBytes(document, f.query); result.Exists() {
		found = append(found, spot{at.pointer, result.Value(), true})
	}
	return found, err
}

func recased(members object, key string) error {
	for name := range members {
		if name != key && strictjson.SameKey(name, key) {
			return fmt.Errorf("some servers read the argument %.80q as %q; spell it that way", name, key)
		}
	}
	return nil
}

func recasedAnywhere(value tree, keys []string) (err error) {
	list, _ := value.([]tree)
	members, _ := value.(object)
	for _, key := range keys {
		err = errors.Join(err, recased(members, key))
	}
	for _, member := range members {
		list = append(list, member)
	}
	for i := 0; i < len(list) && err == nil; i++ {
		err = recasedAnywhere(list[i], keys)
	}
	return err
}
