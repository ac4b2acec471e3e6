package schema

import (
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

// unset is the library's value for a count that the schema does not give.
const unset = -1

// setAssertions fills in the keywords that look at the value alone.
func (n *node) setAssertions(compiled *jsonschema.Schema, written *source) {
	n.assertions = withoutSubschemas(compiled)
	a := n.assertions
	a.DependentRequired = dependentRequired(compiled, written)
	// The library's own reading of a count overflows on a large one.
	a.MinLength = written.count("minLength", a.MinLength)
	a.MaxLength = written.count("maxLength", a.MaxLength)
	a.MinItems = written.count("minItems", a.MinItems)
	a.MaxItems = written.count("maxItems", a.MaxItems)
	a.MinProperties = written.count("minProperties", a.MinProperties)
	a.MaxProperties = written.count("maxProperties", a.MaxProperties)
	n.needsLibrary = hasUncommonKeyword(a)
	n.format = formatNamed(a.Format)

	// A pattern that the library holds was not hidden from it, and stays its own.
	if text, isText := written.keywords["pattern"].(string); isText && a.Pattern == nil {
		n.pattern, _ = compilePattern(text) // adaptPatterns has refused one that fails
	}
	n.uniqueItems, _ = written.keywords["uniqueItems"].(bool)
	if values, isList := written.keywords["enum"].([]strictjson.Tree); isList {
		n.enum = newChoices(values...)
	}
	if value, present := written.keywords["const"]; present {
		n.constant = newChoices(value)
	}
}

// withoutSubschemas returns a copy with which the library checks one value, and descends no further.
func withoutSubschemas(compiled *jsonschema.Schema) *jsonschema.Schema {
	s := *compiled
	s.Extensions = nil
	s.Ref = nil
	s.RecursiveRef = nil
	s.DynamicRef = nil
	s.AllOf = nil
	s.AnyOf = nil
	s.OneOf = nil
	s.Not = nil
	s.If = nil
	s.Dependencies = nil
	s.DependentSchemas = nil
	s.Properties = nil
	s.PatternProperties = nil
	s.AdditionalProperties = nil
	s.UnevaluatedProperties = nil
	s.PropertyNames = nil
	s.Items = nil
	s.Items2020 = nil
	s.PrefixItems = nil
	s.UnevaluatedItems = nil
	s.Contains = nil
	s.ContentSchema = nil
	return &s
}

// dependentRequired joins that keyword to the lists under its older name, dependencies.
func dependentRequired(compiled *jsonschema.Schema, written *source) map[string][]string {
	required := map[string][]string{}
	for key, dependency := range compiled.Dependencies {
		if names, isList := dependency.([]string); isList {
			required[key] = append(required[key], names...)
		}
	}
	lists, _ := written.keywords["dependentRequired"].(object)
	for key, list := range lists {
		entries, _ := list.([]strictjson.Tree)
		for _, entry := range entries {
			name, _ := entry.(string)
			required[key] = append(required[key], name)
		}
	}
	return required
}

// passesAssertions checks the keywords that look at the value alone.
func (v *validation) passesAssertions(n *node, value strictjson.Tree) bool {
	v.spend(n.assertionSteps(value))
	if n.never || v.refusal != "" {
		return false
	}
	passes, decided := n.quickCheck(value)
	if !decided {
		passes = n.assertions.Validate(value) == nil
	}
	return passes && v.hiddenKeywordFault(n, value) == ""
}

// hiddenKeywordFault checks the keywords that are hidden from the library. It
// returns the sentence of the first that fails, or "".
func (v *validation) hiddenKeywordFault(n *node, value strictjson.Tree) string {
	if n.constant != nil && !n.constant.has(value) {
		return n.constant.sentence
	}
	if n.enum != nil && !n.enum.has(value) {
		return n.enum.sentence
	}
	switch value := value.(type) {
	case string:
		if n.pattern != nil && !v.matches(n.pattern, value) {
			return n.pattern.sentence
		}
	case []strictjson.Tree:
		if n.uniqueItems {
			return repeatedItemFault(value)
		}
	}
	return ""
}

func repeatedItemFault(items []strictjson.Tree) string {
	seen := make(map[string]int, len(items))
	for i, item := range items {
		text := string(appendCanonical(nil, item))
		if first, repeated := seen[text]; repeated {
			return fmt.Sprintf("must not repeat an item, but items %d and %d are equal", first, i)
		}
		seen[text] = i
	}
	return ""
}
