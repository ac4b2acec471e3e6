package packfile

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// decodeScalar goes by the text as written, so that `version: 1.10` keeps its
// zero, and quotes around a number or a boolean make no difference.
func (f *File) decodeScalar(node *Node, target reflect.Value, place field) bool {
	switch setting := target.Addr().Interface().(type) {
	case *bool:
		value, known := booleans[strings.ToLower(node.text)]
		*setting = value
		if !known {
			return f.mismatch(node, place, "true or false", "")
		}
	case *int:
		number, err := strconv.Atoi(node.text)
		*setting = number
		if err != nil || number < 0 {
			return f.mismatch(node, place, "a whole number, 0 or more", "")
		}
	case *time.Duration:
		duration, err := time.ParseDuration(node.text)
		*setting = duration
		if err != nil || duration < 0 {
			return f.mismatch(node, place, "a duration such as 30s, 15m or 24h", daysHint(node.text))
		}
	default:
		return f.decodeText(node, target, place)
	}
	return true
}

func (f *File) decodeText(node *Node, target reflect.Value, place field) bool {
	target.SetString(node.text)
	if !node.isScalar() {
		return f.mismatch(node, place, "text", "")
	}
	choices := strings.Split(place.enum, ",")
	if place.enum == "" || slices.Contains(choices, node.text) {
		return true
	}
	what := place.key
	if strings.HasPrefix(what, entryOf) {
		what = "value"
	}
	f.Unknown(At[string]{node.text, node.Position}, what, choices)
	return false
}

// mismatch records that a node is not what its key takes. It always reports false.
func (f *File) mismatch(node *Node, place field, want, hint string) bool {
	found := node.kind.String()
	if node.text != "" {
		found = strconv.Quote(node.text)
	}
	f.Errorf(node.Position, "%s must be %s, found %s%s", place.key, want, found, hint)
	return false
}

// daysHint converts a duration that is written in days.
func daysHint(duration string) string {
	number, _, hasDays := strings.Cut(duration, "d")
	days, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if !hasDays || err != nil {
		return ""
	}
	return fmt.Sprintf("; days are no unit, so write %.6gh for %gd", 24*days, days)
}
