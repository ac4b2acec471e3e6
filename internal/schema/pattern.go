package schema

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

// The library's patterns are RE2's, which has no lookahead. One that needs
// more moves to this keyword, and runs on a backtracking engine with a limit.
const (
	backtrackingKey  = "x-toolgate-pattern"
	backtrackingTime = 250 * time.Millisecond
)

type object = map[string]strictjson.Tree

type patternError struct{ Violation }

func (e *patternError) Error() string { return e.Message }

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Step is a key as a part of a JSON pointer.
func Step(key string) string { return "/" + pointerEscapes.Replace(key) }

// adaptPatterns rewrites a schema in place.
func adaptPatterns(tree strictjson.Tree, at string) error {
	keywords, _ := tree.(object)
	if err := adaptPattern(keywords, at); err != nil {
		return err
	}
	list, _ := tree.([]strictjson.Tree)
	subschemas := object{}
	for i, item := range list {
		subschemas["/"+strconv.Itoa(i)] = item
	}
	for keyword, value := range keywords {
		switch keyword {
		case "const", "enum", "default", "examples": // data, whatever keys it has
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			named, _ := value.(object)
			for name, subschema := range named {
				subschemas[Step(keyword)+Step(name)] = subschema
			}
		default:
			subschemas[Step(keyword)] = value
		}
	}
	for step, subschema := range subschemas {
		if err := adaptPatterns(subschema, at+step); err != nil {
			return err
		}
	}
	return nil
}

func adaptPattern(keywords object, at string) error {
	byPattern, _ := keywords["patternProperties"].(object)
	for pattern := range byPattern {
		if _, err := regexp.Compile(pattern); err != nil {
			return &patternError{Violation{at + "/patternProperties", "takes RE2 patterns, with no lookahead: " + err.Error()}}
		}
	}
	pattern, isText := keywords["pattern"].(string)
	if !isText {
		return nil
	}
	if _, err := regexp.Compile(pattern); err == nil {
		return nil
	}
	if _, err := compileBacktracking(pattern); err != nil {
		return &patternError{Violation{at + "/pattern", "does not compile: " + err.Error()}}
	}
	delete(keywords, "pattern")
	keywords[backtrackingKey] = pattern
	return nil
}

func compileBacktracking(pattern string) (*regexp2.Regexp, error) {
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Without the Unicode flag, ECMAScript allows more escapes, such as \_.
		if compiled, err = regexp2.Compile(pattern, regexp2.ECMAScript); err != nil {
			return nil, err
		}
	}
	compiled.MatchTimeout = backtrackingTime
	return compiled, nil
}

type backtrackingCompiler struct{}

func (backtrackingCompiler) Compile(_ jsonschema.CompilerContext, keywords object) (jsonschema.ExtSchema, error) {
	pattern, isText := keywords[backtrackingKey].(string)
	if !isText {
		return nil, nil //nolint:nilnil // the library's way to say that the keyword is absent
	}
	compiled, err := compileBacktracking(pattern)
	return backtracking{compiled}, err
}

type backtracking struct{ pattern *regexp2.Regexp }

// tooSlow ends a whole validation. As a mere mismatch, a "not" would turn it into a pass.
type tooSlow struct{ pattern string }

func (b backtracking) Validate(ctx jsonschema.ValidationContext, value strictjson.Tree) error {
	text, isText := value.(string)
	if !isText {
		return nil
	}
	matches, err := b.pattern.MatchString(text)
	if err != nil {
		panic(tooSlow{b.pattern.String()})
	}
	if !matches {
		return ctx.Error("pattern", "does not match pattern '%s'", b.pattern.String())
	}
	return nil
}
