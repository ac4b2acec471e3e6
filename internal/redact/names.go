package redact

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

const (
	// maxFollowing is how many members after a value are looked at for its name.
	maxFollowing = 8
	// maxLists is how many lists in each other still take the key around them.
	maxLists = 4
)

// A label is a string that names another one in the same object or array.
type label struct {
	container int // where that starts
	index     int // in an array, of the element that it names
	name      string
}

// labels follows a walk through JSON. It has the last label at each depth.
type labels []label

// note takes each string of the walk that is no key.
func (l *labels) note(place *strictjson.Place) {
	depth := len(place.Levels) - 1
	if depth < 0 || len(place.Raw()) > maxStep {
		return
	}
	level := &place.Levels[depth]
	isFlag := level.Index >= 0 && strings.HasPrefix(place.Text(), "-") && !strings.Contains(place.Text(), "=")
	if !isFlag && !isNameKey(level.Key) {
		return
	}
	for len(*l) <= depth {
		*l = append(*l, label{})
	}
	name := place.Raw()
	if strings.Contains(name, `\`) {
		name = strings.Clone(place.Text())
	}
	(*l)[depth] = label{container: level.Start, index: level.Index + 1, name: name}
}

// at returns the label for the present child of the container at a depth, if there is one.
func (l *labels) at(place *strictjson.Place, depth int) string {
	if depth >= len(*l) {
		return ""
	}
	last := (*l)[depth]
	level := &place.Levels[depth]
	if last.container != level.Start || (level.Index >= 0 && level.Index != last.index) {
		return ""
	}
	return last.name
}

// namesOf returns the key that a string is under, by itself or in a list, and the
// name that a neighbour gives it: a flag before it, or the name of a name/value pair.
func (l *labels) namesOf(place *strictjson.Place) (key, name string) {
	last := len(place.Levels) - 1
	if last < 0 {
		return "", ""
	}
	depth := last
	for depth > 0 && last-depth < maxLists && place.Levels[depth].Index >= 0 {
		depth--
	}
	key = place.Levels[depth].Key
	if place.Levels[last].Index >= 0 && !strings.HasPrefix(place.Text(), "-") {
		name = l.at(place, last)
	}
	if name != "" || !isValueKey(key) {
		return key, name
	}
	name = l.at(place, depth)
	if name == "" && depth == last {
		name = followingName(place)
	}
	return key, name
}

func followingName(place *strictjson.Place) string {
	count := 0
	for key, value := range place.Following() {
		if isNameKey(key) {
			return value.Text()
		}
		count++
		if count == maxFollowing {
			break
		}
	}
	return ""
}

func isNameKey(key string) bool {
	return strings.EqualFold(key, "name") || strings.EqualFold(key, "key") || key == "ParameterKey" || key == "ParameterName" || key == "OptionName"
}

func isValueKey(key string) bool {
	return strings.EqualFold(key, "value") || strings.EqualFold(key, "values") || key == "ParameterValue"
}
