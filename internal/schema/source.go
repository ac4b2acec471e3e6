package schema

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

// extensionName names the extension, and is the prefix of the keywords that are hidden from the library.
const extensionName = "x-toolgate-"

// A source is what the library does not keep of a subschema: its keywords as
// they were written, and the subschemas that its draft would ignore.
type source struct {
	keywords object
	resource *jsonschema.Schema            // the nearest schema with an id, or the file's root
	below    map[string]*jsonschema.Schema // by path, such as "prefixItems/0"
}

// Validate lets a source ride on a compiled schema. It checks nothing.
func (*source) Validate(jsonschema.ValidationContext, strictjson.Tree) error { return nil }

// sourceOf returns an empty source for true, false and the drafts' own metaschemas.
func sourceOf(compiled *jsonschema.Schema) *source {
	if found, ok := compiled.Extensions[extensionName].(*source); ok {
		return found
	}
	return &source{}
}

func (s *source) has(keyword string) bool {
	_, present := s.keywords[keyword]
	return present
}

// An extension is called by the library for each subschema that it compiles.
type extension struct {
	// dynamicAnchors are kept because a $dynamicRef can land on one that no keyword leads to.
	dynamicAnchors []*jsonschema.Schema
}

// Compile returns the subschema's [source].
func (e *extension) Compile(ctx jsonschema.CompilerContext, adapted object) (jsonschema.ExtSchema, error) {
	resource, err := ctx.CompileRef("#", "", false)
	if err != nil {
		return nil, err
	}
	s := &source{keywords: object{}, resource: resource, below: map[string]*jsonschema.Schema{}}
	for keyword, value := range adapted {
		s.keywords[strings.TrimPrefix(keyword, extensionName)] = value
	}
	if target, isText := adapted[hidden("$ref")].(string); isText {
		s.below["$ref"], err = ctx.CompileRef(target, "$ref", true)
		if err != nil {
			return nil, err
		}
	}
	for _, path := range s.pathsThatSomeDraftIgnores() {
		// The library refuses a loop of subschemas for the same value.
		isForSameValue := strings.HasPrefix(path, "dependentSchemas/")
		s.below[path], err = ctx.Compile(path, isForSameValue)
		if err != nil {
			return nil, err
		}
	}
	if name, isText := s.keywords["$dynamicAnchor"].(string); isText {
		// Before 2020-12 the keyword means nothing, and the name does not resolve.
		if anchor, err := ctx.CompileRef("#"+name, "$dynamicAnchor", false); err == nil {
			e.dynamicAnchors = append(e.dynamicAnchors, anchor)
		}
	}
	return s, nil
}

var draftDependentKeywords = []string{
	"if", "then", "else", "contains", "propertyNames", "unevaluatedItems", "unevaluatedProperties",
}

func (s *source) pathsThatSomeDraftIgnores() []string {
	var paths []string
	for _, keyword := range draftDependentKeywords {
		if s.has(keyword) {
			paths = append(paths, keyword)
		}
	}
	// As a boolean, this one is no schema in Draft 4.
	if _, isObject := s.keywords["additionalItems"].(object); isObject {
		paths = append(paths, "additionalItems")
	}
	prefixItems, _ := s.keywords["prefixItems"].([]strictjson.Tree)
	for i := range prefixItems {
		paths = append(paths, prefixItemPath(i))
	}
	dependents, _ := s.keywords["dependentSchemas"].(object)
	for key := range dependents {
		paths = append(paths, dependentSchemaPath(key))
	}
	return paths
}

func prefixItemPath(index int) string { return "prefixItems/" + strconv.Itoa(index) }

func dependentSchemaPath(key string) string { return "dependentSchemas/" + escapeKey(key) }

// escapeKey spells a key as the library does in a location.
func escapeKey(key string) string {
	return url.PathEscape(strings.TrimPrefix(strictjson.Step(key), "/"))
}
