package schema

import (
	"regexp"
	"slices"
	"strings"
)

type rewording struct {
	message  *regexp.Regexp
	sentence string
}

func reword(message, sentence string) rewording {
	return rewording{regexp.MustCompile(`(?s)^` + message + `$`), sentence}
}

// Each sentence begins with "must", which follows "the arguments" and "argument /a" alike.
var rewordings = []rewording{
	reword(`expected (.*), but got (\w+)`, "must be of type $1, not $2"),
	reword(`missing properties: ('[^']*')`, "must have the property $1"),
	reword(`missing properties: (.*)`, "must have the properties $1"),
	reword(`property (.*) is required, if (.*) property exists`, "must have the property $1 along with $2"),
	reword(`value must (.*)`, "must $1"),
	reword(`must be (\S+ \S+) but found .*`, "must be $1"),
	reword(`length must be >= (\d+), but got (\d+)`, "must have a length of at least $1, not $2"),
	reword(`length must be <= (\d+), but got (\d+)`, "must have a length of at most $1, not $2"),
	reword(`minimum (\d+) (\w+) \w+, but found (\d+) \w+`, "must have $1 or more $2, not $3"),
	reword(`(?:maximum|only) (\d+) (\w+) [a-z ]+, but found (\d+) \w+`, "must have $1 or fewer $2, not $3"),
	reword(`valid must be >= (\d+), but got (\d+)`, "must have $1 or more items that fit the schema's 'contains', not $2"),
	reword(`valid must be <= (\d+), but got (\d+)`, "must have $1 or fewer items that fit the schema's 'contains', not $2"),
	reword(`valid against schemas at indexes (\d+) and (\d+)`, "must fit only one of the allowed forms, not both form $1 and form $2"),
	reword(`items at index (\d+) and (\d+) are equal`, "must not repeat an item, but items $1 and $2 are equal"),
	reword(`does not match (pattern .*)`, "must match the $1"),
	reword(`value is not of mediatype (.*)`, "must be text of the media type $1"),
	reword(`value is not (.*)`, "must be $1"),
	reword(`not allowed`, "must be left out"),
	reword(`not failed`, "must not have the form that the schema's 'not' rules out"),
}

var formatExamples = map[string]string{
	"date":      ", such as 2030-01-31",
	"time":      ", such as 09:30:00Z",
	"date-time": ", such as 2030-01-31T09:30:00Z",
	"email":     ", such as name@example.org",
	"uri":       ", such as https://example.org/a%20b",
	"uuid":      ", in hexadecimal groups of 8-4-4-4-12",
}

// sentence rewords the library's message so that it follows the value's name.
// The messages that begin with the value come first, so that none is mistaken for another.
func sentence(keyword, message string) string {
	lastWord := strings.Trim(message[strings.LastIndexByte(message, ' ')+1:], "'")
	switch {
	case keyword == ownPrefix:
		return message
	case keyword == "format" && strings.Contains(message, " is not valid "):
		return "must be a valid " + lastWord + formatExamples[lastWord]
	case keyword == "multipleOf" && strings.Contains(message, " not multipleOf "):
		return "must be a multiple of " + lastWord
	case strings.HasPrefix(message, "additionalProperties "):
		names := strings.Split(strings.TrimSuffix(strings.TrimPrefix(message, "additionalProperties "), " not allowed"), ", ")
		slices.Sort(names)
		if len(names) == 1 {
			return "must not have the property " + names[0]
		}
		return "must not have the properties " + strings.Join(names, ", ")
	}
	for _, r := range rewordings {
		if r.message.MatchString(message) {
			return r.message.ReplaceAllString(message, r.sentence)
		}
	}
	return "must satisfy the schema's '" + keyword + "'"
}
