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

// leadingKeys say what a schema is, so they come before its details.
var leadingKeys = []string{"$schema", "type", "properties"}

func inReadingOrder(members object) []string {
	rank := func(key string) int {
		if i := slices.Index(leadingKeys, key); i >= 0 {
			return i
		}
		return len(leadingKeys)
	}
	keys := sorted(members)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return keys
}

// inline writes a value on one line, and reports whether that fits in room. A
// mapping or a list that has members and does not fit gives no line.
func inline(value tree, room int) (line string, fits bool) {
	switch value := value.(type) {
	case object:
		var labels []string
		var members []tree
		for _, name := range inReadingOrder(value) {
			labels = append(labels, scalar(name)+": ")
			members = append(members, value[name])
		}
		return inlineParts("{", "}", labels, members, room)
	case []tree:
		return inlineParts("[", "]", make([]string, len(value)), value, room)
	case string:
		line = scalar(value)
		return line, len(line) <= room
	case json.Number:
		line = string(value)
		if !isNumber(line) { // past a float's range, YAML takes it for text
			line = "!!float " + line
		}
		return line, room >= 0
	default:
		return compact(value), room >= 0
	}
}

// inlineParts is inline for the parts of a mapping or a list, each after its label.
func inlineParts(opening, closing string, labels []string, parts []tree, room int) (line string, fits bool) {
	const separator = ", "
	if len(parts) > 0 && room < 0 {
		return "", false
	}
	written := make([]string, len(parts))
	for i, part := range parts {
		room -= len(labels[i]) + len(separator)
		text, fits := inline(part, room)
		if !fits {
			return "", false
		}
		room -= len(text)
		written[i] = labels[i] + text
	}
	return opening + strings.Join(written, separator) + closing, room >= 0
}

// writeValue writes what follows a key's colon or an item's dash, at the indent of that key or dash.
func writeValue(out *strings.Builder, indent string, value tree, room int) {
	if line, _ := inline(value, room); line != "" {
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
