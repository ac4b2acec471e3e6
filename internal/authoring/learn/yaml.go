package learn

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	lineWidth   = 100
	maxPlainKey = 1000 // YAML looks only so far for a key's colon
)

var (
	plainWord = regexp.MustCompile(`^[A-Za-z_$][\w$.-]*$`)
	yamlWord  = regexp.MustCompile(`^(?i:true|false|null|yes|no|on|off|y|n|_.*)$`)
)

// scalar writes text so that YAML reads it back as the same text. Each of Go's escapes is one of YAML's.
func scalar(text string) string {
	if plainWord.MatchString(text) && !yamlWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// key starts a member of a block mapping.
func key(indent, name string) string {
	name = scalar(name)
	if len(name) > maxPlainKey {
		return indent + "? " + name + "\n" + indent + ":"
	}
	return indent + name + ":"
}

// inReadingOrder puts what a schema is before its details.
func inReadingOrder(members object) []string {
	first := []string{"properties", "type", "$schema"}
	keys := sorted(members)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(slices.Index(first, b), slices.Index(first, a)) })
	return keys
}

// flow writes a value on one line, and gives up once that is past room.
func flow(value tree, room int) (line string, fits bool) {
	var parts []string
	add := func(label string, part tree) bool {
		text, fits := flow(part, room-len(label)-len(", "))
		parts = append(parts, label+text)
		room = room - len(label) - len(text) - len(", ")
		return fits
	}
	switch value := value.(type) {
	case object:
		if (len(value) > 0 && room < 0) || slices.ContainsFunc(inReadingOrder(value), func(k string) bool { return !add(scalar(k)+": ", value[k]) }) {
			return "", false
		}
		line = "{" + strings.Join(parts, ", ") + "}"
	case []tree:
		if (len(value) > 0 && room < 0) || slices.ContainsFunc(value, func(item tree) bool { return !add("", item) }) {
			return "", false
		}
		line = "[" + strings.Join(parts, ", ") + "]"
	case string:
		line = scalar(value)
		room -= len(line)
	case json.Number:
		line = string(value)
		if !isNumber(line) { // past a float's range, YAML takes it for text
			line = "!!float " + line
		}
	default:
		line = compact(value)
	}
	return line, room >= 0
}

// writeValue writes what follows a key's colon or an item's dash, at the indent of that key or dash.
func writeValue(out *strings.Builder, indent string, value tree, room int) {
	if line, _ := flow(value, room); line != "" {
		out.WriteString(" " + line + "\n")
		return
	}
	out.WriteString("\n")
	indent += "  "
	members, _ := value.(object)
	for _, name := range inReadingOrder(members) {
		writeMember(out, indent, name, members[name])
	}
	items, _ := value.([]tree)
	for _, item := range items {
		var block strings.Builder
		writeValue(&block, indent, item, lineWidth-len(indent))
		out.WriteString(indent + "- " + strings.TrimLeft(block.String(), " \n"))
	}
}

func writeMember(out *strings.Builder, indent, name string, value tree) {
	start := key(indent, name)
	out.WriteString(start)
	writeValue(out, indent, value, lineWidth-len(start))
}
