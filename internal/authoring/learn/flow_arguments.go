package learn

import (
	"encoding/json"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/flow"
)

// Bounds on what is kept of a tool's calls.
const (
	maxArgumentDepth = 4
	maxValueLength   = 256
	maxValues        = 500 // distinct ones of an argument
)

// An argument is what was seen at one field path, in schemas and in calls.
type argument struct {
	isAddress, isLink bool // it holds one, and nothing else
	isText            bool // it may have links within it
	isID              bool

	// values and links are from calls that passed. Links are those within text.
	values, links valueSet
}

// A valueSet holds texts until it has too many to review, and then none.
type valueSet struct {
	texts  map[string]bool
	isFull bool
}

func (s *valueSet) add(text string) {
	if s.isFull || len(text) > maxValueLength || holdsSecret(text) {
		return
	}
	if s.texts == nil {
		s.texts = map[string]bool{}
	}
	s.texts[strings.Clone(text)] = true
	if len(s.texts) > maxValues {
		*s = valueSet{isFull: true}
	}
}

// arguments are a tool's, by field path.
type arguments map[string]*argument

func (a arguments) at(path string) *argument {
	if a[path] == nil {
		a[path] = &argument{}
	}
	return a[path]
}

// What the name of an argument says, in snake case.
var (
	addressName = regexp.MustCompile(`^(to|cc|bcc|reply_to)$|(^|_)(recipients?|e?mails?|(e?mail|to|cc|bcc)_address(es)?|participants|attendees|invitees|iban|phone(_number)?)$`)
	linkName    = regexp.MustCompile(`(^|_)(urls?|uris?|links?|href|webhook)$`)
	textName    = regexp.MustCompile(`(^|_)(body|content|text|message|subject|description|comment|note|html)$`)
	idName      = regexp.MustCompile(`(^|_)ids?$`)

	wordStart       = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	pathPunctuation = regexp.MustCompile(`[^\pL\pN_-]`)
)

func snakeCase(name string) string {
	return strings.ToLower(strings.ReplaceAll(wordStart.ReplaceAllString(name, "${1}_$2"), "-", "_"))
}

// below returns the path of a member, or "" for a key that no path can name.
func below(path, key string) string {
	if key == "" || key == "#" || undeclarable(key) != "" {
		return ""
	}
	step := pathPunctuation.ReplaceAllString(key, `\$0`)
	if path == "" {
		return step
	}
	return path + "." + step
}

func (a *argument) noteName(key string) {
	name := snakeCase(key)
	a.isAddress = a.isAddress || addressName.MatchString(name)
	a.isLink = a.isLink || linkName.MatchString(name)
	a.isText = a.isText || textName.MatchString(name)
	a.isID = a.isID || idName.MatchString(name)
}

// noteSchema notes the arguments that a level of the schema root describes. key is the last of path.
func (a arguments) noteSchema(root, level tree, path, key string, depth int) {
	if depth > 2*maxArgumentDepth { // a reference or a variant is a level too
		return
	}
	if target, isLocal := strings.CutPrefix(at[string](level, "$ref"), "#/"); isLocal && depth < maxArgumentDepth {
		a.noteSchema(root, at[object](root, strings.Split(target, "/")...), path, key, depth+1)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		for _, variant := range at[[]tree](level, keyword) {
			a.noteSchema(root, variant, path, key, depth+1)
		}
	}
	for name, property := range at[object](level, "properties") {
		if inner := below(path, name); inner != "" {
			a.noteSchema(root, property, inner, name, depth+1)
		}
	}
	if path == "" {
		return
	}
	if items := at[object](level, "items"); holdsText(items) {
		a.noteSchema(root, items, path, key, depth+1)
	} else if items != nil {
		a.noteSchema(root, items, path+".#", key, depth+1)
	}
	format := at[string](level, "format")
	isNumericID := at[string](level, "type") == "integer" && idName.MatchString(snakeCase(key))
	if strings.HasPrefix(format, "date") || (!holdsText(level) && !isNumericID) {
		return
	}
	seen := a.at(path)
	seen.noteName(key)
	seen.isAddress = seen.isAddress || strings.HasSuffix(format, "email")
	seen.isLink = seen.isLink || format == "uri" || format == "url"
}

func holdsText(level tree) bool {
	return strings.Contains(strings.ToLower(compact(at[tree](level, "type"))), "string")
}

// noteValue notes the arguments of a call that passed.
func (a arguments) noteValue(value tree, path string, depth int) {
	if depth > maxArgumentDepth {
		return
	}
	switch value := value.(type) {
	case object:
		for name, member := range value {
			if inner := below(path, name); inner != "" {
				a.noteValue(member, inner, depth+1)
			}
		}
	case []tree:
		for _, entry := range value {
			if _, isObject := entry.(object); isObject {
				a.noteValue(entry, path+".#", depth+1)
			} else {
				a.noteValue(entry, path, depth+1)
			}
		}
	case json.Number:
		a.at(path).values.add(string(value))
	case string:
		a.at(path).noteText(value)
	}
}

func (a *argument) noteText(text string) {
	for _, target := range flow.Targets(text) {
		a.values.add(target)
	}
	switch {
	case flow.IsAddress(text):
		a.isAddress = true
	case flow.IsLink(text):
		a.isLink = true
	}
	for _, link := range flow.Links(text) {
		a.isText = true
		a.links.add(link)
	}
}
