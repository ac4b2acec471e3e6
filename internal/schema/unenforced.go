package schema

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

const draft2020URL = "https://json-schema.org/draft/2020-12/schema"

// unenforced lists the keywords that read as restrictions, and would have no
// effect. It goes by the compiled schemas, so it never takes data or a
// property's name for a keyword.
func (g *graph) unenforced() []Violation {
	var faults []Violation
	for compiled := range g.nodes {
		review := keywordReview{source: sourceOf(compiled), compiled: compiled, graph: g}
		review.checkShapes()
		review.checkDraft()
		review.checkCompanions()
		review.checkTypes()
		review.checkFormat()
		review.checkUnknown()
		for _, fault := range review.faults {
			faults = append(faults, g.locate(compiled, fault))
		}
	}
	return sortViolations(faults)
}

// locate makes a fault's pointer start at the root. In another file, it names the place in words.
func (g *graph) locate(compiled *jsonschema.Schema, fault Violation) Violation {
	escaped, isInline := strings.CutPrefix(compiled.Location, fileOf(g.rootSchema)+"#")
	if !isInline {
		place := strings.TrimSuffix(strings.TrimPrefix(compiled.Location, folderURL), "#")
		return Violation{Message: "in " + place + ", " + fault.Message}
	}
	pointer, _ := url.PathUnescape(escaped)
	fault.Pointer = pointer + fault.Pointer
	return fault
}

// A keywordReview gathers the faults of one subschema.
type keywordReview struct {
	*source
	compiled *jsonschema.Schema
	graph    *graph
	faults   []Violation
}

func (r *keywordReview) report(keyword, format string, args ...any) {
	r.faults = append(r.faults, Violation{
		Pointer:    strictjson.Step(keyword),
		Message:    fmt.Sprintf(format, args...),
		Unenforced: true,
	})
}

// restricts reports whether a keyword is present, and is not the schema that everything fits.
func (r *keywordReview) restricts(keyword string) bool {
	value := r.keywords[keyword]
	members, isObject := value.(object)
	isEmpty := isObject && len(members) == 0
	return r.has(keyword) && value != true && !isEmpty
}

// shapesOfOtherDrafts describes the keywords that not every draft's metaschema does.
var shapesOfOtherDrafts = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.MustCompileString(folderURL+"shapes", `{"properties": {
		"enum":              {"type": "array"},
		"prefixItems":       {"type": "array", "minItems": 1},
		"additionalItems":   {"type": ["object", "boolean"]},
		"minContains":       {"type": "integer", "minimum": 0},
		"maxContains":       {"type": "integer", "minimum": 0},
		"dependentSchemas":  {"type": "object"},
		"dependentRequired": {"type": "object", "additionalProperties": {"type": "array", "items": {"type": "string"}}}
	}}`)
})

func (r *keywordReview) checkShapes() {
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](shapesOfOtherDrafts().Validate(r.keywords)); ok {
		for _, fault := range libraryViolations(invalid) {
			fault.Message = fault.Pointer + " " + fault.Message
			r.faults = append(r.faults, fault)
		}
	}
}

// checkDraft finds the keywords that cannot be enforced outside their own drafts.
func (r *keywordReview) checkDraft() {
	c := r.compiled
	dropped := map[string]bool{
		"$dynamicRef":   c.DynamicRef == nil,
		"$recursiveRef": c.RecursiveRef == nil,
	}
	for keyword, isDropped := range dropped {
		if r.has(keyword) && isDropped {
			r.report(keyword, "%q has no effect in this draft; set $schema to %s", keyword, draft2020URL)
		}
	}
	if _, isTuple := r.keywords["items"].([]strictjson.Tree); isTuple && r.has("prefixItems") {
		r.report("prefixItems", `"prefixItems" and a list under "items" both describe the first items; keep one`)
	}
	if r.restricts("contentSchema") {
		r.report("contentSchema", `"contentSchema" cannot be enforced; remove it, or pass the value as JSON and not as text`)
	}
	// The adapter passes over data, so a $ref there still hides what is beside it.
	isMetaschema := draftURL.MatchString(fileOf(c)) || strings.HasPrefix(fileOf(c), "https://json-schema.org/draft/")
	if c.Ref != nil && r.keywords == nil && !isMetaschema {
		r.faults = append(r.faults, Violation{Message: "a $ref leads to a place that holds data; move that schema under $defs"})
	}
}

// companions gives the keyword without which another has no effect.
var companions = map[string]string{
	"then":        "if",
	"else":        "if",
	"minContains": "contains",
	"maxContains": "contains",
}

func (r *keywordReview) checkCompanions() {
	for keyword, companion := range companions {
		if r.restricts(keyword) && !r.has(companion) && !r.holdsReferredSchema(keyword) {
			r.report(keyword, "%q has no effect without %q beside it; add that, or remove it", keyword, companion)
		}
	}
	if !r.restricts("additionalItems") {
		return
	}
	// Beside one schema for every item, it holds: no item is additional.
	if !r.has("items") && !r.has("prefixItems") {
		r.report("additionalItems", `"additionalItems" has no effect without a tuple beside it; write "items"`)
	}
	if r.has("items") && r.has("prefixItems") {
		r.report("additionalItems", `"additionalItems" and "items" both describe what follows "prefixItems"; keep one`)
	}
}

// keywordsByType lists the keywords that look at values of one type only.
var keywordsByType = map[string][]string{
	"string": {"minLength", "maxLength", "pattern"},
	"number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
	"array":  {"items", "prefixItems", "minItems", "maxItems", "contains"},
	"object": {"properties", "patternProperties", "required", "minProperties", "maxProperties"},
}

// checkTypes finds a keyword for a type that the schema rules out, such as maximum on a string.
func (r *keywordReview) checkTypes() {
	types := r.compiled.Types
	for kind, keywords := range keywordsByType {
		isAllowed := slices.Contains(types, kind) || (kind == "number" && slices.Contains(types, "integer"))
		if len(types) == 0 || isAllowed {
			continue
		}
		for _, keyword := range keywords {
			list, isList := r.keywords[keyword].([]strictjson.Tree)
			isEmptyList := isList && len(list) == 0
			if r.restricts(keyword) && !isEmptyList {
				r.report(keyword, "%q applies to the type %s, and has no effect on %s; change one of them",
					keyword, kind, strings.Join(types, " or "))
			}
		}
	}
}

func (r *keywordReview) checkFormat() {
	name, isText := r.keywords["format"].(string)
	if !isText || slices.Contains(descriptiveFormats, name) {
		return
	}
	types := r.compiled.Types
	isForText := !strings.HasPrefix(name, "int") && !strings.HasPrefix(name, "uint")
	rulesOutText := len(types) > 0 && !slices.Contains(types, "string")
	if formatNamed(name) == nil {
		r.report("format", "the format %q cannot be checked; remove it, write a pattern, or use a format such as %s",
			name, commonFormats)
	} else if isForText && rulesOutText {
		r.report("format", "the format %q applies to the type string, and has no effect on %s; change one of them",
			name, strings.Join(types, " or "))
	}
}

func (r *keywordReview) checkUnknown() {
	for word, value := range r.keywords {
		cure := cureForUnknown(word, value)
		if cure != "" && !r.holdsReferredSchema(word) {
			r.report(word, "the unknown keyword %q would be ignored; %s", word, cure)
		}
	}
}

// holdsReferredSchema reports whether a $ref leads to the value of a keyword, or into it.
func (r *keywordReview) holdsReferredSchema(keyword string) bool {
	prefix := r.compiled.Location + "/" + escapeKey(keyword) + "/"
	for other := range r.graph.nodes {
		if strings.HasPrefix(other.Location+"/", prefix) {
			return true
		}
	}
	return false
}
