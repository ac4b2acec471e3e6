package learn

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/strictjson"
)

// shapes are the schemas that came with one name, as they were written. The
// empty one stands for a definition that had none.
type shapes map[string]bool

const draft2020 = "https://json-schema.org/draft/2020-12/schema"

// merge returns a schema that allows what any of the shapes does, or nil. The
// remark says what the author should know, and follows the tool's name.
func (s shapes) merge(noun string) (merged tree, remark string) {
	distinct := map[string]tree{}
	for _, written := range sorted(s) {
		if written == "" {
			continue
		}
		standard, err := readSchema(written)
		if err == nil {
			err = compiles(standard)
		}
		if err != nil {
			return nil, fmt.Sprintf("has no %s here, because one that it came with does not compile: %s", noun, oneLine(err.Error()))
		}
		distinct[compact(standard)] = standard
	}
	var variants []tree
	for _, text := range sorted(distinct) {
		variants = append(variants, distinct[text])
	}
	switch {
	case len(variants) == 0:
		return nil, ""
	case s[""]:
		return nil, fmt.Sprintf("came both with a %s and without one, so it has none here", noun)
	case len(variants) == 1:
		return variants[0], ""
	}
	merged = union(variants)
	if err := compiles(merged); err != nil {
		return nil, fmt.Sprintf("came with %d %ss that cannot be joined, so it has none here: %s", len(variants), noun, oneLine(err.Error()))
	}
	return merged, fmt.Sprintf("came with %d different %ss; any of them passes", len(variants), noun)
}

func decode(text string) (tree, error) {
	value, err := strictjson.ParseString(text)
	if err != nil {
		return nil, err
	}
	unlimited := math.MaxInt
	return value.Decode(&unlimited)
}

// besideReference are the keywords that lose nothing where Draft 7 ignores them.
var besideReference = []string{"$ref", "$defs", "definitions", "defs", "title", "description", "default", "examples"}

func readSchema(written string) (tree, error) {
	root, err := decode(written)
	if inner, isText := root.(string); isText { // as Bedrock's speech models take it
		root, err = decode(inner)
	}
	isModern := false
	eachSchema(root, func(level object) {
		standardize(level)
		for _, keyword := range [...]string{"prefixItems", "dependentRequired", "dependentSchemas", "unevaluatedProperties", "unevaluatedItems", "minContains", "maxContains"} {
			isModern = isModern || level[keyword] != nil
		}
		if level["$ref"] != nil {
			for keyword := range level {
				isModern = isModern || !slices.Contains(besideReference, keyword)
			}
		}
	})
	// A pack's default is Draft 7, which would skip or misread these keywords.
	if top, isObject := root.(object); isObject && isModern && top["$schema"] == nil {
		top["$schema"] = draft2020
	}
	return root, err
}

func compiles(candidate tree) error {
	_, faults := schema.Compile([]byte(compact(candidate)), func(string) ([]byte, error) {
		return nil, errors.New("a learned schema may not refer to a file")
	})
	if len(faults) == 0 {
		return nil
	}
	first := faults[0].Message
	for _, fault := range faults {
		first = min(first, fault.Message)
	}
	return fmt.Errorf("%.200s", first)
}

// union moves the variants under one anyOf, in the draft that reads them all.
func union(variants []tree) tree {
	joined := object{"anyOf": variants}
	for i, variant := range variants {
		top, _ := variant.(object)
		if draft, _ := top["$schema"].(string); strings.Contains(draft, "/draft/20") && joined["$schema"] != draft2020 {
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
		if target, _ := level["$ref"].(string); target == "#" || strings.HasPrefix(target, "#/") {
			level["$ref"] = "#/anyOf/" + strconv.Itoa(i) + target[1:]
		}
	})
}
