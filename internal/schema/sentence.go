package schema

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// maxSentence is the length, in bytes, at which a sentence is cut.
const maxSentence = 500

func clip(text string) string {
	if len(text) <= maxSentence {
		return text
	}
	return strings.ToValidUTF8(text[:maxSentence], "") + "…"
}

// forbiddenSentence words the keys that additionalProperties forbids.
func forbiddenSentence(keys []string) string {
	var names []string
	for _, key := range keys[:min(len(keys), maxSentence)] {
		names = append(names, singleQuote(clip(key)))
	}
	if len(names) == 1 {
		return "must not have the property " + names[0]
	}
	return "must not have the properties " + strings.Join(names, ", ")
}

var singleQuoteEscapes = strings.NewReplacer(`\"`, `"`, `'`, `\'`)

// singleQuote quotes a key as the library does.
func singleQuote(key string) string {
	quoted := strconv.Quote(key)
	return "'" + singleQuoteEscapes.Replace(quoted[1:len(quoted)-1]) + "'"
}

// choiceSentence words an anyOf or a oneOf at pointer, from the first violation of each branch.
func choiceSentence(pointer string, firsts []Violation) string {
	var reasons []string
	for _, first := range firsts {
		below := clip(strings.TrimPrefix(first.Pointer, pointer))
		reasons = append(reasons, strings.TrimSpace(below+" "+first.Message))
	}
	return clip("must fit one of the allowed forms (" + strings.Join(slices.Compact(reasons), "; or ") + ")")
}

// libraryViolations words an error of the library: that of a node's
// assertions, or that of a metaschema on a schema.
func libraryViolations(invalid *jsonschema.ValidationError) []Violation {
	found := sortViolations(appendLeaves(nil, invalid))
	return found[:min(len(found), maxViolations)]
}

func appendLeaves(found []Violation, invalid *jsonschema.ValidationError) []Violation {
	pointer, err := url.PathUnescape(invalid.InstanceLocation)
	if err != nil {
		pointer = invalid.InstanceLocation
	}
	if len(invalid.Causes) == 0 {
		message := reword(path.Base(invalid.KeywordLocation), invalid.Message)
		return append(found, Violation{Pointer: pointer, Message: clip(message)})
	}
	if invalid.Message == "anyOf failed" {
		return appendChoice(found, invalid, pointer)
	}
	for _, cause := range invalid.Causes {
		found = appendLeaves(found, cause)
	}
	return found
}

// appendChoice words a metaschema's anyOf. It leaves out the branches for another type, unless all are.
func appendChoice(found []Violation, invalid *jsonschema.ValidationError, pointer string) []Violation {
	branches := slices.DeleteFunc(slices.Clone(invalid.Causes), isTypeError)
	if len(branches) == 1 {
		return appendLeaves(found, branches[0])
	}
	if len(branches) == 0 {
		branches = invalid.Causes
	}
	var firsts []Violation
	for _, branch := range branches {
		firsts = append(firsts, libraryViolations(branch)[0])
	}
	return append(found, Violation{Pointer: pointer, Message: choiceSentence(pointer, firsts)})
}

// isTypeError reports whether the only fault is the type of the value itself.
func isTypeError(invalid *jsonschema.ValidationError) bool {
	leaf := invalid
	for len(leaf.Causes) == 1 {
		leaf = leaf.Causes[0]
	}
	return leaf.InstanceLocation == invalid.InstanceLocation && path.Base(leaf.KeywordLocation) == "type"
}

type rewording struct {
	message  *regexp.Regexp
	sentence string
}

func newRewording(message, sentence string) rewording {
	return rewording{regexp.MustCompile(`(?s)^` + message + `$`), sentence}
}

// Each sentence begins with "must", which follows "the arguments" and "argument /a" alike.
var rewordings = []rewording{
	newRewording(`expected (.*), but got (\w+)`, "must be of type $1, not $2"),
	newRewording(`missing properties: ('[^']*')`, "must have the property $1"),
	newRewording(`missing properties: (.*)`, "must have the properties $1"),
	newRewording(`property (.*) is required, if (.*) property exists`, "must have the property $1 along with $2"),
	newRewording(`value must (.*)`, "must $1"),
	newRewording(`must be (\S+ \S+) but found .*`, "must be $1"),
	newRewording(`length must be >= (\d+), but got (\d+)`, "must have a length of at least $1, not $2"),
	newRewording(`length must be <= (\d+), but got (\d+)`, "must have a length of at most $1, not $2"),
	newRewording(`minimum (\d+) (\w+) \w+, but found (\d+) \w+`, "must have $1 or more $2, not $3"),
	newRewording(`maximum (\d+) (\w+) \w+, but found (\d+) \w+`, "must have $1 or fewer $2, not $3"),
	newRewording(`items at index (\d+) and (\d+) are equal`, "must not repeat an item, but items $1 and $2 are equal"),
	newRewording(`does not match (pattern .*)`, "must match the $1"),
	newRewording(`value is not of mediatype (.*)`, "must be text of the media type $1"),
	newRewording(`value is not (.*)`, "must be $1"),
	newRewording(`not allowed`, "must be left out"),
}

var formatExamples = map[string]string{
	"date":      ", such as 2030-01-31",
	"time":      ", such as 09:30:00Z",
	"date-time": ", such as 2030-01-31T09:30:00Z",
	"email":     ", such as name@example.org",
	"uri":       ", such as https://example.org/a%20b",
	"uuid":      ", in hexadecimal groups of 8-4-4-4-12",
}

// reword turns the library's message into a sentence that follows the value's name.
func reword(keyword, message string) string {
	// These two messages begin with the value, which could pass for any other message.
	lastWord := strings.Trim(message[strings.LastIndexByte(message, ' ')+1:], "'")
	if keyword == "format" && strings.Contains(message, " is not valid ") {
		return "must be a valid " + lastWord + formatExamples[lastWord]
	}
	if keyword == "multipleOf" && strings.Contains(message, " not multipleOf ") {
		return "must be a multiple of " + lastWord
	}
	for _, r := range rewordings {
		if r.message.MatchString(message) {
			return r.message.ReplaceAllString(message, r.sentence)
		}
	}
	return "must satisfy the schema's '" + keyword + "'"
}
