package learn

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

type (
	tree   = strictjson.Tree
	object = map[string]tree
)

// eachSchema visits a schema and those inside it, but no data such as an enum's.
func eachSchema(schema tree, visit func(object)) {
	list, _ := schema.([]tree)
	for _, item := range list {
		eachSchema(item, visit)
	}
	keywords, isObject := schema.(object)
	if !isObject {
		return
	}
	visit(keywords)
	for keyword, value := range keywords {
		switch keyword {
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			named, _ := value.(object)
			for _, inner := range named {
				eachSchema(inner, visit)
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
			"unevaluatedProperties", "propertyNames", "anyOf", "oneOf", "allOf", "not", "if", "then", "else":
			eachSchema(value, visit)
		}
	}
}

// prose lists the keywords that decide nothing, and would make two equal schemas look different.
var prose = []string{"description", "title", "default", "examples", "example", "$comment", "propertyOrdering", "property_ordering"}

// geminiKeywords are the spellings of Gemini's API and SDKs.
var geminiKeywords = map[string]string{
	"type_": "type", "any_of": "anyOf", "additional_properties": "additionalProperties", "defs": "$defs", "ref": "$ref",
	"min_items": "minItems", "max_items": "maxItems", "min_length": "minLength", "max_length": "maxLength",
	"min_properties": "minProperties", "max_properties": "maxProperties",
}

// standardize rewrites one level of a vendor's schema as the JSON Schema that it stands for.
func standardize(schema object) {
	for theirs, standard := range geminiKeywords {
		if schema[theirs] != nil && schema[standard] == nil {
			schema[standard] = schema[theirs]
			delete(schema, theirs)
		}
	}
	for keyword, value := range schema {
		text, _ := value.(string)
		isBound := strings.HasPrefix(keyword, "min") || strings.HasPrefix(keyword, "max")
		switch {
		case slices.Contains(prose, keyword), value == nil && keyword != "const":
			delete(schema, keyword)
		case keyword == "$ref" && strings.HasPrefix(text, "#/defs/"):
			schema[keyword] = "#/$defs/" + strings.TrimPrefix(text, "#/defs/")
		case isBound && isNumber(text):
			schema[keyword] = json.Number(text) // protobuf writes a 64-bit integer as a string
		}
	}
	if required, isList := schema["required"].([]tree); isList {
		slices.SortFunc(required, func(a, b tree) int { return strings.Compare(compact(a), compact(b)) })
	}
	standardizeType(schema)
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && json.Valid([]byte(text))
}

// standardizeType rewrites Gemini's names of types, and OpenAPI's nullable.
func standardizeType(schema object) {
	types, isList := schema["type"].([]tree)
	if name, isText := schema["type"].(string); isText && name != "TYPE_UNSPECIFIED" {
		types = []tree{name}
	} else if isText {
		delete(schema, "type")
	}
	for i := range types {
		if name, isText := types[i].(string); isText {
			types[i] = strings.ToLower(name)
		}
	}
	isNullable := schema["nullable"] == true
	delete(schema, "nullable")
	if isNullable && len(types) > 0 && !slices.Contains(types, "null") {
		types = append(types, "null")
	}
	if len(types) == 1 && !isList {
		schema["type"] = types[0]
	} else if len(types) > 0 {
		schema["type"] = types
	}
	if choices, isList := schema["enum"].([]tree); isList {
		schema["enum"] = typedChoices(choices, types, isNullable)
	}
	if isNullable {
		admitNull(schema)
	}
}

// typedChoices mends two habits: Gemini lists numbers as strings, and OpenAI's
// strict mode makes a choice optional through its type alone.
func typedChoices(choices, types []tree, isNullable bool) []tree {
	takesNumbers := slices.Contains(types, "integer") || slices.Contains(types, "number")
	isNumeric := takesNumbers && !slices.Contains(types, "string")
	for i, choice := range choices {
		text, _ := choice.(string)
		if isNumeric && isNumber(text) {
			choices[i] = json.Number(text)
		}
	}
	takesNull := isNullable || slices.Contains(types, "null")
	if takesNull && !slices.Contains(choices, nil) {
		return append(choices, nil)
	}
	return choices
}

// admitNull lets null pass the keywords that apply to every type.
func admitNull(schema object) {
	inner := object{}
	for _, keyword := range [...]string{"$ref", "anyOf", "oneOf", "allOf", "const"} {
		if value, present := schema[keyword]; present {
			inner[keyword] = value
			delete(schema, keyword)
		}
	}
	if len(inner) > 0 {
		schema["anyOf"] = []tree{inner, object{"type": "null"}}
	}
}

func compact(value tree) string {
	encoded, _ := json.Marshal(value) // a tree always encodes, with its keys in order
	return string(encoded)
}
