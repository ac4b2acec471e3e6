package rules

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A field is a gjson path into a call's arguments. Its plain steps are taken
// here, because gjson would miss "Recipients", which a Go handler accepts.
type field struct {
	steps []string // keys, indexes, and eachEntry
	query string   // the rest, from the first step that is none of those
}

// eachEntry is the step to every entry of a list.
const eachEntry = "#"

// allArguments is the field of no steps.
var allArguments = field{}

// A fieldValue is a value that a field leads to.
type fieldValue struct {
	pointer string
	value   tree
	derived bool // a query made the value, so its parts have no pointers
}

// child is a value inside v, whose pointer goes on with steps.
func (v fieldValue) child(steps string, value tree) fieldValue {
	if !v.derived {
		v.pointer += steps
	}
	v.value = value
	return v
}

var (
	plainStep   = regexp.MustCompile(`^(#|(?:\\.|[^.\\*?#@|{\[!])(?:\\.|[^.\\*?|])*)(?:\.|$)`)
	gjsonEscape = regexp.MustCompile(`\\(.)`)
	notGJSON    = regexp.MustCompile(`^$|^[/.]|^\$\.|\w\[[\d*]*\]`)
	queryWord   = regexp.MustCompile(`[\w-]+`)
)

func (l *Loader) fields(paths []packfile.At[string]) []field {
	fields := make([]field, len(paths))
	for i, path := range paths {
		if notGJSON.MatchString(path.Value) {
			l.File.Errorf(path.Position, "a field is a gjson path, such as to, message.cc or people.#.email")
		}
		fields[i] = parseField(path.Value)
	}
	return fields
}

// plainFields are fields that name places, and so can be left out of a digest.
func (l *Loader) plainFields(paths []packfile.At[string]) []field {
	fields := l.fields(paths)
	for i, path := range paths {
		if fields[i].query != "" {
			l.File.Errorf(path.Position, "this path must be plain keys, such as note or meta.trace_id")
		}
	}
	return fields
}

func parseField(path string) field {
	f := field{query: path}
	for {
		step := plainStep.FindStringSubmatch(f.query)
		if step == nil {
			return f
		}
		f.steps = append(f.steps, gjsonEscape.ReplaceAllString(step[1], "$1"))
		f.query = f.query[len(step[0]):]
	}
}

// fieldValues returns what fields lead to. It fails where a handler could find a value that the path does not.
func fieldValues(fields []field, arguments tree) ([]fieldValue, error) {
	var walk fieldWalk
	for _, f := range fields {
		walk.query = f.query
		if err := walk.follow(fieldValue{value: arguments}, f.steps); err != nil {
			return nil, err
		}
	}
	return walk.found, nil
}

// A fieldWalk collects values on its way through the arguments.
type fieldWalk struct {
	query string // of the field that is being followed
	found []fieldValue
}

func (w *fieldWalk) follow(at fieldValue, steps []string) error {
	if _, isUnknown := at.value.(tool.Unknown); isUnknown {
		return &unknownError{pointer: at.pointer}
	}
	if len(steps) == 0 && w.query == "" {
		w.found = append(w.found, at)
		return nil
	}
	// Some servers decode a string where they expect an object or a list.
	if text, isText := at.value.(string); isText && opensAsJSON(text) {
		return fmt.Errorf("%s JSON inside a string; send it as JSON", argumentWithVerb(at.pointer, "is", "are"))
	}
	if len(steps) == 0 {
		return w.runQuery(at)
	}
	switch value := at.value.(type) {
	case []tree:
		return w.followList(at, value, steps)
	case object:
		return w.followObject(at, value, steps)
	}
	if steps[0] == eachEntry || steps[0] == "0" { // one entry, without its list
		return w.follow(at, steps[1:])
	}
	return nil
}

func (w *fieldWalk) followObject(at fieldValue, members object, steps []string) error {
	key := steps[0]
	if key == eachEntry { // one entry, without its list
		return w.follow(at, steps[1:])
	}
	if err := checkLetterCase(members, key); err != nil {
		return err
	}
	member, present := members[key]
	if !present {
		return nil
	}
	return w.follow(at.child(strictjson.Step(key), member), steps[1:])
}

// followList takes a key for that key of each entry, where gjson would find nothing.
func (w *fieldWalk) followList(at fieldValue, list []tree, steps []string) error {
	index, err := strconv.Atoi(steps[0])
	isIndex := err == nil
	if isIndex || steps[0] == eachEntry {
		steps = steps[1:]
	}
	if !isIndex && len(steps) == 0 && w.query == "" {
		w.found = append(w.found, at)
		return nil
	}
	for i, entry := range list {
		if isIndex && i != index {
			continue
		}
		here := at.child("/"+strconv.Itoa(i), entry)
		if _, isText := entry.(string); isText { // often short for the object that has it
			w.found = append(w.found, here)
			continue
		}
		if err := w.follow(here, steps); err != nil {
			return err
		}
	}
	return nil
}

// runQuery hands the rest of the path to gjson.
func (w *fieldWalk) runQuery(at fieldValue) error {
	if below, found := findUnknown(at.value); found {
		return &unknownError{pointer: at.pointer + below}
	}
	if err := checkLetterCaseBelow(at.value, queryWord.FindAllString(w.query, -1)); err != nil {
		return err
	}
	document, err := json.Marshal(at.value)
	if err != nil {
		return err
	}
	if result := gjson.GetBytes(document, w.query); result.Exists() {
		w.found = append(w.found, fieldValue{pointer: at.pointer, value: result.Value(), derived: true})
	}
	return nil
}

// checkLetterCase fails if an object has a key in another letter case.
func checkLetterCase(members object, key string) error {
	for name := range members {
		if name != key && strictjson.SameKey(name, key) {
			return fmt.Errorf("some servers read the argument %.80q as %q; spell it that way", name, key)
		}
	}
	return nil
}

// checkLetterCaseBelow is checkLetterCase for several keys, in every object of a value.
func checkLetterCaseBelow(value tree, keys []string) error {
	children, _ := value.([]tree)
	members, _ := value.(object)
	for _, key := range keys {
		if err := checkLetterCase(members, key); err != nil {
			return err
		}
	}
	for _, member := range members {
		children = append(children, member)
	}
	for _, child := range children {
		if err := checkLetterCaseBelow(child, keys); err != nil {
			return err
		}
	}
	return nil
}
