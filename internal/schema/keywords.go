package schema

import (
	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

// Keywords that adapt hides from the library move under this prefix.
const ownPrefix = "x-toolgate-"

// ownKeywords are those of one node that the library lacks or gets wrong.
type ownKeywords struct {
	pattern        *pattern // the library's are RE2's, not ECMAScript's
	unique         bool     // its hash ignores signs and nesting, which makes it quadratic
	enum, constant *choices // it takes an empty enum for none, and words 1 as "1"
	header         string
	misspelt       *[]Violation // for [Schema.Slips]
}

func ownKeywordsOf(n *node) ownKeywords {
	own, _ := n.Extensions[ownPrefix].(ownKeywords)
	return own
}

// A keywordCompiler sees each node as it is compiled.
type keywordCompiler struct {
	spellings spellings
	anchors   dynamicAnchors
}

func (c *keywordCompiler) Compile(ctx jsonschema.CompilerContext, keywords object) (_ jsonschema.ExtSchema, err error) {
	properties, _ := keywords["properties"].(object)
	for name := range properties {
		c.spellings.add(name)
	}
	required, _ := keywords["required"].([]strictjson.Tree)
	for _, entry := range required {
		if name, isText := entry.(string); isText {
			c.spellings.add(name)
		}
	}
	if name, isText := keywords["$dynamicAnchor"].(string); isText {
		c.anchors.add(ctx, name)
	}
	own := ownKeywords{misspelt: misspellings(keywords)}
	if source, isText := keywords[ownPrefix+"pattern"].(string); isText {
		own.pattern, err = compilePattern(source)
	}
	own.unique, _ = keywords[ownPrefix+"uniqueItems"].(bool)
	if values, isList := keywords[ownPrefix+"enum"].([]strictjson.Tree); isList {
		own.enum = choicesOf(values...)
	}
	if value, present := keywords[ownPrefix+"const"]; present {
		own.constant = choicesOf(value)
	}
	own.header, _ = keywords["x-mcp-header"].(string)
	if own == (ownKeywords{}) {
		return nil, err
	}
	return own, err
}

func (own ownKeywords) Validate(ctx jsonschema.ValidationContext, value strictjson.Tree) error {
	for _, allowed := range []*choices{own.constant, own.enum} {
		if allowed != nil && !allowed.values[string(appendCanonical(nil, value))] {
			return ctx.Error(ownPrefix, "%s", allowed.sentence)
		}
	}
	if text, isText := value.(string); isText && own.pattern != nil && !own.pattern.matches(text) {
		return ctx.Error(ownPrefix, "must match the pattern '%s'", own.pattern.source)
	}
	if items, isList := value.([]strictjson.Tree); isList && own.unique {
		seen := make(map[string]int, len(items))
		for i, item := range items {
			text := string(appendCanonical(nil, item))
			if first, repeated := seen[text]; repeated {
				return ctx.Error(ownPrefix, "must not repeat an item, but items %d and %d are equal", first, i)
			}
			seen[text] = i
		}
	}
	return nil
}
