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
	want := "text"
	hint := ""
	ok := node.kind == text || node.kind == literal
	switch field := target.Addr().Interface().(type) {
	case *bool:
		var known bool
		*field, known = booleans[strings.ToLower(node.text)]
		want = "true or false"
		ok = ok && known
	case *int:
		number, err := strconv.Atoi(node.text)
		*field = number
		want = "a whole number, 0 or more"
		ok = ok && err == nil && number >= 0
	case *time.Duration:
		duration, err := time.ParseDuration(node.text)
		*field = duration
		want = "a duration such as 30s, 15m or 24h"
		ok = ok && err == nil && duration >= 0
		hint = daysHint(node.text)
	default:
		target.SetString(node.text)
		if choices := strings.Split(place.enum, ","); ok && place.enum != "" && !slices.Contains(choices, node.text) {
			if strings.HasPrefix(place.key, entryOf) {
				place.key = "value"
			}
			f.Unknown(At[string]{node.text, node.Position}, place.key, choices)
			return false
		}
	}
	if !ok {
		found := node.kind.String()
		if node.text != "" {
			found = strconv.Quote(node.text)
		}
		f.Errorf(node.Position, "%s must be %s, found %s%s", place.key, want, found, hint)
	}
	return ok
}

func daysHint(duration string) string {
	number, _, hasDays := strings.Cut(duration, "d")
	days, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if !hasDays || err != nil {
		return ""
	}
	return fmt.Sprintf("; days are no unit, so write %.6gh for %gd", 24*days, days)
}
