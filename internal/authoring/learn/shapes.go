package learn

import (
	"fmt"
	"strconv"
	"strings"
)

// shapes are the schemas that came with one name, as they were written. The
// empty one stands for a definition that had none.
type shapes map[string]bool

const draft2020 = "https://json-schema.org/draft/2020-12/schema"

// A merged is one schema for all of a tool's shapes.
type merged struct {
	schema tree // nil if there is none
	// remarks say what the author should know. Each follows the tool's name.
	remarks    []string
	hadFormats bool
}

func noSchema(format string, args ...any) merged {
	return merged{remarks: []string{fmt.Sprintf(format, args...)}}
}

// merge makes a schema that allows what any of the shapes does. noun is what the remarks call one.
func (s shapes) merge(noun string) merged {
	var m merged
	distinct := map[string]tree{}
	dropped := map[string]bool{}
	for _, written := range sorted(s) {
		if written == "" {
			continue
		}
		read, err := readSchema(written)
		if err != nil {
			return noSchema("has no %s here, because one that it came with does not compile: %s", noun, oneLine(err.Error()))
		}
		distinct[compact(read.schema)] = read.schema
		m.hadFormats = m.hadFormats || read.hadFormats
		for _, pointer := range read.dropped {
			dropped[pointer] = true
		}
	}
	if len(distinct) == 0 {
		return merged{}
	}
	if s[""] {
		return noSchema("came both with a %s and without one, so it has none here", noun)
	}
	if len(dropped) > 0 {
		pointers := oneLine(strings.Join(sorted(dropped), ", "))
		m.remarks = append(m.remarks, fmt.Sprintf("came with keywords in its %s that cannot be enforced, and are left out: %.200s", noun, pointers))
	}

	var variants []tree
	for _, text := range sorted(distinct) {
		variants = append(variants, distinct[text])
	}
	if len(variants) == 1 {
		m.schema = variants[0]
		return m
	}
	m.schema = union(variants)
	if faults := faultsOf(m.schema); len(faults) > 0 {
		return noSchema("came with %d %ss that cannot be joined, so it has none here: %s", len(variants), noun, oneLine(firstFault(faults).Error()))
	}
	m.remarks = append(m.remarks, fmt.Sprintf("came with %d different %ss; any of them passes", len(variants), noun))
	return m
}

// union moves the variants under one anyOf, in the draft that reads them all.
func union(variants []tree) tree {
	joined := object{"anyOf": variants}
	for i, variant := range variants {
		top, _ := variant.(object)
		draft, _ := top["$schema"].(string)
		isAfterDraft7 := strings.Contains(draft, "/draft/20")
		if isAfterDraft7 && joined["$schema"] != draft2020 {
			joined["$schema"] = draft
		}
		moveUnder(variant, i)
	}
	return joined
}

// moveUnder makes a schema fit to be item i of a top-level anyOf.
func moveUnder(variant tree, i int) {
	top, _ := variant.(object)
	delete(top, "$schema")
	delete(top, "$id")
	eachSchema(variant, func(level object) {
		target, _ := level["$ref"].(string)
		if target == "#" || strings.HasPrefix(target, "#/") {
			level["$ref"] = "#/anyOf/" + strconv.Itoa(i) + target[1:]
		}
	})
}
