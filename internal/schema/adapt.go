package schema

import (
	"regexp"
	"strconv"

	"toolgate.example/toolgate/internal/strictjson"
)

type object = map[string]strictjson.Tree

type patternError struct{ Violation }

func (e *patternError) Error() string { return e.Message }

// adapt rewrites a schema in place, so that the library leaves some keywords to [ownKeywords].
func adapt(tree strictjson.Tree, at string) error {
	keywords, _ := tree.(object)
	if err := adaptKeywords(keywords, at); err != nil {
		return err
	}
	list, _ := tree.([]strictjson.Tree)
	subschemas := object{}
	for i, item := range list {
		subschemas["/"+strconv.Itoa(i)] = item
	}
	for keyword, value := range keywords {
		switch keyword {
		case ownPrefix + "const", ownPrefix + "enum", "default", "examples": // data, whatever keys it has
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas", "dependentRequired":
			named, _ := value.(object)
			for name, subschema := range named {
				subschemas[strictjson.Step(keyword)+strictjson.Step(name)] = subschema
			}
		default:
			subschemas[strictjson.Step(keyword)] = value
		}
	}
	for step, subschema := range subschemas {
		if err := adapt(subschema, at+step); err != nil {
			return err
		}
	}
	return nil
}

func adaptKeywords(keywords object, at string) error {
	if byPattern, present := keywords["patternProperties"].(object); present {
		translated := object{}
		for source, subschema := range byPattern {
			expression := translate(source)
			if _, err := regexp.Compile(expression); err != nil {
				return &patternError{Violation{at + "/patternProperties", "takes no lookaround or backreference: " + err.Error()}}
			}
			for translated[expression] != nil { // two spellings of one pattern
				expression += "(?:)"
			}
			translated[expression] = subschema
		}
		keywords["patternProperties"] = translated
	}
	if source, isText := keywords["pattern"].(string); isText {
		if _, err := compilePattern(source); err != nil {
			return &patternError{Violation{at + "/pattern", "does not compile: " + err.Error()}}
		}
		hide(keywords, "pattern")
	}
	// A keyword of the wrong type stays, for the library to refuse.
	if _, isBool := keywords["uniqueItems"].(bool); isBool {
		hide(keywords, "uniqueItems")
	}
	if _, isList := keywords["enum"].([]strictjson.Tree); isList {
		hide(keywords, "enum")
	}
	if _, present := keywords["const"]; present {
		hide(keywords, "const")
	}
	return nil
}

func hide(keywords object, keyword string) {
	keywords[ownPrefix+keyword] = keywords[keyword]
	delete(keywords, keyword)
}
