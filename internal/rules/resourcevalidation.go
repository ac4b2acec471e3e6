package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/internal/uri"
	"toolgate.example/toolgate/policy/decision"
)

var resourceValidationPolicy = policy{
	name:       "resource-validation",
	about:      "Allows an MCP server's resources by URI.",
	block:      blockOf(newResourceValidation),
	mainKeys:   "denied_resources",
	hasNoTools: true,
}

type resourceValidationSettings struct {
	Entry
	Declared        packfile.At[[]packfile.At[string]] `key:"declared_resources" about:"The URIs that may be read, subscribed to and listed. * stands for any run of characters."`
	Denied          []deniedResource                   `key:"denied_resources" about:"URIs that are refused even if they are declared."`
	AllowUndeclared packfile.At[bool]                  `key:"allow_undeclared" about:"Lets through every resource that is not denied."`
}

type deniedResource struct {
	Entry
	URI packfile.At[string] `key:"uri" is:"required,short" about:"A resource's URI or pattern."`
}

// resourceLists match resources by URI. A template counts as declared if some
// of its URIs are, and as denied if all are: each read is judged in its turn.
type resourceLists struct {
	declared uri.Permit
	denied   []uri.Denial
}

func newResourceValidation(l *Loader, settings *resourceValidationSettings) Rule {
	lists := &resourceLists{}
	v := &itemValidation{
		kind:            tool.KindResource,
		lists:           lists,
		allowUndeclared: l.allowsUndeclared(settings.AllowUndeclared, len(settings.Denied) > 0 && !settings.Declared.IsSet()),
		undeclaredCode:  decision.UndeclaredResource,
		deniedCode:      decision.DeniedResource,
	}
	v.declare(l, "declared_resources", settings.Declared.Position)
	for _, written := range settings.Declared.Value {
		pattern := l.resourcePattern(written)
		lists.declared.Add(pattern)
		if uri.HasOpenHost(pattern) {
			l.File.Warnf(written.Position, "a * at the end of a host permits anyone's domain that starts alike; end the host with /")
		}
	}
	for _, written := range settings.Denied {
		lists.denied = append(lists.denied, uri.NewDenial(l.resourcePattern(written.URI)))
		v.deny(l, written.Entry, written.URI.Value)
		if written.URI.IsSet() && !mayMatchScheme.MatchString(written.URI.Value) {
			l.File.Errorf(written.URI.Position, "%q has no scheme, so it denies no URI; write the whole URI, or start with *", written.URI.Value)
		}
	}
	return v
}

var (
	// mayMatchScheme takes a path too, which a denial reads as a file's.
	mayMatchScheme = regexp.MustCompile(`^[*/]|:`)
	// foreignURISyntax finds a regular expression, several URIs in one, and another product's wildcards.
	foreignURISyntax = regexp.MustCompile(`^[!^]|\$$|\||, |\*\*|\(\?|\][*+]|\.\+|[<>]`)
)

// resourcePattern checks a pattern of URIs. One that none can match is an error, since it would guard nothing.
func (l *Loader) resourcePattern(written packfile.At[string]) glob.Pattern {
	pattern := glob.New(Unescape(written.Value))
	if !l.checkItemPattern(written) {
		return pattern
	}
	unescaped := escapedPunctuation.ReplaceAllLiteralString(written.Value, "x")
	unclear := uri.CheckClear(strings.Join(pattern, "x"))
	switch {
	case uri.HasExpression(unescaped):
		l.File.Errorf(written.Position, "%q is a template, and no pattern; put * in place of each {…}", written.Value)
	case foreignURISyntax.MatchString(unescaped):
		l.File.Errorf(written.Position, `%q would match no resource: only * is special, and one stands for any run of characters, slashes too. `+
			`If a URI really has this punctuation, put \ before it`, written.Value)
	case unclear != nil && !pattern.IsExact():
		l.File.Errorf(written.Position, "%q would match no resource, since %v; write the plain URI", written.Value, unclear)
	}
	return pattern
}

// URIPattern writes a pattern of URIs as a pack takes it.
func URIPattern(pattern glob.Pattern) string {
	parts := make([]string, len(pattern))
	for i, part := range pattern {
		parts[i] = uriSyntax.ReplaceAllString(part, `\$0`)
	}
	return strings.Join(parts, "*")
}

// uriSyntax is the punctuation that resourcePattern could take for more than text.
var uriSyntax = regexp.MustCompile(`[*\\{}!^$|,(\]+<>]`)

func isTemplate(item *tool.Item) bool { return item.IsTemplate && uri.HasExpression(item.Name) }

func (r *resourceLists) checkClear(item *tool.Item) error {
	switch {
	case item.IsTemplate && len(item.Name) > uri.MaxTemplate:
		return fmt.Errorf("it is a template of over %d bytes", uri.MaxTemplate)
	case r.declared.SpellsOut(item.Name):
		return nil
	default:
		return uri.CheckClear(item.Name)
	}
}

func (r *resourceLists) declares(item *tool.Item) bool {
	if isTemplate(item) {
		return slices.ContainsFunc(uri.Patterns(item.Name), r.declared.Overlaps)
	}
	return r.declared.Covers(item.Name)
}

func (r *resourceLists) denying(item *tool.Item) []int {
	if len(r.denied) == 0 {
		return nil
	}
	variants := readingsOf(item)
	var indexes []int
	for i := range r.denied {
		escapes := func(readings uri.Readings) bool { return !r.denied[i].Matches(&readings) }
		if !slices.ContainsFunc(variants, escapes) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// readingsOf returns the readings of a URI, or those of each pattern of a template.
func readingsOf(item *tool.Item) []uri.Readings {
	if !isTemplate(item) {
		return []uri.Readings{uri.Read(item.Name)}
	}
	var variants []uri.Readings
	for _, pattern := range uri.Patterns(item.Name) {
		variants = append(variants, uri.ReadPattern(pattern))
	}
	return variants
}
