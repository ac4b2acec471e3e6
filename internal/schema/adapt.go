package schema

import (
	"encoding/json"
	"math"
	"regexp"
	"strconv"

	"toolgate.example/toolgate/internal/strictjson"
)

type object = map[string]strictjson.Tree

// A keywordError is a keyword that the library must not be given.
type keywordError struct{ Violation }

func (e *keywordError) Error() string { return e.Message }

func newKeywordError(pointer, message string) error {
	return &keywordError{Violation{Pointer: pointer, Message: message}}
}

var draftURL = regexp.MustCompile(`^https?://json-schema\.org/(?:(draft-0[467]/)|draft/2019-09/|draft/2020-12/)?schema(?:#/?)?$`)

// adaptDocument prepares a schema for the library, by hiding the keywords
// that the library would get wrong. [source] finds them again.
func adaptDocument(document []byte) ([]byte, error) {
	value, err := strictjson.Parse(document)
	if err != nil {
		return nil, err
	}
	tree, err := value.Decode(new(math.MaxInt))
	if err != nil {
		return nil, err
	}
	a := adapter{before2019: true}
	root, _ := tree.(object)
	if draft, isText := root["$schema"].(string); isText {
		// Any other metaschema could switch whole vocabularies off.
		parts := draftURL.FindStringSubmatch(draft)
		if parts == nil {
			return nil, newKeywordError("/$schema", "must name Draft 4, 6, 7, 2019-09 or 2020-12, such as "+draft2020URL)
		}
		a.before2019 = parts[1] != ""
	}
	if err := a.adapt(tree, ""); err != nil {
		return nil, err
	}
	return json.Marshal(tree)
}

// An adapter rewrites one document in place.
type adapter struct{ before2019 bool }

func (a adapter) adapt(tree strictjson.Tree, pointer string) error {
	if keywords, isObject := tree.(object); isObject {
		if err := adaptPatterns(keywords, pointer); err != nil {
			return err
		}
		a.hideKeywords(keywords)
	}
	for steps, subschema := range possibleSubschemas(tree) {
		if err := a.adapt(subschema, pointer+steps); err != nil {
			return err
		}
	}
	return nil
}

// possibleSubschemas returns the values below tree that may be schemas, by
// their pointers. Those under unknown keywords count, since a $ref can name them.
func possibleSubschemas(tree strictjson.Tree) object {
	found := object{}
	list, _ := tree.([]strictjson.Tree)
	for i, item := range list {
		found["/"+strconv.Itoa(i)] = item
	}
	keywords, _ := tree.(object)
	for keyword, value := range keywords {
		switch keyword {
		case hidden("const"), hidden("enum"), "default", "examples":
			// Data, whatever keys it has.
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas", "dependentRequired":
			named, _ := value.(object)
			for name, subschema := range named {
				found[strictjson.Step(keyword)+strictjson.Step(name)] = subschema
			}
		default:
			found[strictjson.Step(keyword)] = value
		}
	}
	return found
}

// adaptPatterns checks pattern, and translates the keys of patternProperties to RE2.
func adaptPatterns(keywords object, pointer string) error {
	if text, isText := keywords["pattern"].(string); isText {
		if _, err := compilePattern(text); err != nil {
			return newKeywordError(pointer+"/pattern", "does not compile: "+err.Error())
		}
	}
	byPattern, present := keywords["patternProperties"].(object)
	if !present {
		return nil
	}
	translated := object{}
	for text, subschema := range byPattern {
		expression := translate(text)
		if _, err := regexp.Compile(expression); err != nil {
			return newKeywordError(pointer+"/patternProperties", "takes no lookaround or backreference: "+err.Error())
		}
		for translated[expression] != nil { // two spellings of one pattern
			expression += "(?:)"
		}
		translated[expression] = subschema
	}
	keywords["patternProperties"] = translated
	return nil
}

// hideKeywords leaves a keyword of the wrong type in place, for the library to refuse.
func (a adapter) hideKeywords(keywords object) {
	// Before 2019-09, the library ignores everything beside a $ref.
	if _, isText := keywords["$ref"].(string); isText && a.before2019 {
		hide(keywords, "$ref")
		// An id there has no effect on where the $ref leads, and must not gain one.
		hide(keywords, "$id")
		hide(keywords, "id")
	}
	// Its patterns are RE2's, not ECMAScript's.
	if _, isText := keywords["pattern"].(string); isText {
		hide(keywords, "pattern")
	}
	// Its hash ignores signs and nesting, which makes uniqueItems quadratic.
	if _, isBool := keywords["uniqueItems"].(bool); isBool {
		hide(keywords, "uniqueItems")
	}
	// It takes an empty enum for none, and words 1 as "1".
	if _, isList := keywords["enum"].([]strictjson.Tree); isList {
		hide(keywords, "enum")
	}
	hide(keywords, "const")
}

func hidden(keyword string) string { return extensionName + keyword }

func hide(keywords object, keyword string) {
	if value, present := keywords[keyword]; present {
		keywords[hidden(keyword)] = value
		delete(keywords, keyword)
	}
}
