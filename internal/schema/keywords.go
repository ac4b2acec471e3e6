package schema

import (
	"fmt"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// restricting are the keywords whose loss lets more through.
var restricting = strings.Fields(`$ref $dynamicRef $recursiveRef type enum const format pattern minLength maxLength
	minimum maximum exclusiveMinimum exclusiveMaximum multipleOf allOf anyOf oneOf not if then else
	items prefixItems additionalItems unevaluatedItems minItems maxItems uniqueItems contains minContains maxContains
	required properties patternProperties additionalProperties unevaluatedProperties propertyNames
	minProperties maxProperties dependencies dependentRequired dependentSchemas`)

// containers are the other keywords whose values may look like schemas.
var containers = strings.Fields(`$defs definitions default example examples contentSchema discriminator xml _meta`)

// synonyms gives the keyword that a word of another schema language stands
// for. The words are in the form that [normalize] gives.
var synonyms = map[string]string{
	"min": "minimum", "minvalue": "minimum", "ge": "minimum", "gte": "minimum", "gt": "exclusiveMinimum",
	"max": "maximum", "maxvalue": "maximum", "le": "maximum", "lte": "maximum", "lt": "exclusiveMaximum",
	"minexclusive": "exclusiveMinimum", "maxexclusive": "exclusiveMaximum",
	"minlen": "minLength", "maxlen": "maxLength",
	"regex": "pattern", "regexp": "pattern", "matches": "pattern",
	"choices": "enum", "allowed": "enum", "allowedvalues": "enum", "equals": "const", "constant": "const",
	"unique": "uniqueItems", "divisibleby": "multipleOf", "extends": "allOf", "disallow": "not",
	"requires": "required", "mandatory": "required", "props": "properties", "noneof": "not",
}

// foreignRestrictions are other validators' keywords for which JSON Schema has no one word.
var foreignRestrictions = strings.Fields(`length range exclusiverange forbidden prohibited
	formatminimum formatmaximum formatexclusiveminimum formatexclusivemaximum
	allrequired anyrequired onerequired deeprequired patternrequired deepproperties
	uniqueitemproperties uniquekeys propertydependencies`)

// cureForUnknown says what to do about an unknown keyword that reads as a
// restriction. It returns "" for any other, since vendors add keywords of their own.
func cureForUnknown(word string, value strictjson.Tree) string {
	if strings.HasPrefix(word, "x-") || slices.Contains(restricting, word) || slices.Contains(containers, word) {
		return ""
	}
	normal := normalize(word)
	if meant := meantKeyword(normal); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	orRename := fmt.Sprintf("or name it %q if it is only a note", "x-"+word)
	if readsAsSchema(value) {
		return `put its schema under "properties", ` + orRename
	}
	isBound := strings.HasPrefix(normal, "min") || strings.HasPrefix(normal, "max")
	if isBound || slices.Contains(foreignRestrictions, normal) {
		return "use a keyword of JSON Schema, " + orRename
	}
	return ""
}

func readsAsSchema(value strictjson.Tree) bool {
	members, _ := value.(object)
	for key := range members {
		if slices.Contains(restricting, strings.TrimPrefix(key, extensionName)) {
			return true
		}
	}
	return false
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// normalize drops a word's letter case and separators.
func normalize(word string) string { return separators.Replace(strings.ToLower(word)) }

// meantKeyword returns the restricting keyword that a normalized word is closest to, or "".
func meantKeyword(word string) string {
	if keyword := synonyms[word]; keyword != "" {
		return keyword
	}
	meant := ""
	mostInCommon := 0
	for _, keyword := range restricting {
		// Under a third of the letters may differ, so none in "if" and "not".
		tolerance := (len(keyword) - 1) / 3
		different := difference(word, strings.ToLower(keyword))
		inCommon := len(keyword) - different
		if different <= tolerance && inCommon > mostInCommon {
			meant = keyword
			mostInCommon = inCommon
		}
	}
	return meant
}

// difference is the length of the stretch in which two words differ. Two swapped letters count as one.
func difference(a, b string) int {
	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	isSwap := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	if isSwap {
		return 1
	}
	return max(len(a), len(b))
}
