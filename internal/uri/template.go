package uri

import (
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
)

// maxVariants bounds the patterns of one template. Past it, an optional part is a plain star.
const maxVariants = 16

// MaxTemplate bounds a template in bytes.
const MaxTemplate = 2048

var (
	expression = regexp.MustCompile(`\{[^{}]*\}`)
	wildcards  = regexp.MustCompile(wildcard + "+")
)

// HasExpression reports whether text has a part of a URI template, such as {id}.
func HasExpression(text string) bool { return expression.MatchString(text) }

// Patterns returns the patterns that cover what a URI template of RFC 6570 expands to.
func Patterns(template string) []glob.Pattern {
	variants := []string{""}
	end := 0
	for _, span := range expression.FindAllStringIndex(template, -1) {
		variants = appendToEach(variants, template[end:span[0]])
		end = span[1]
		operator := template[span[0]+1 : span[0]+2]
		switch {
		case strings.ContainsAny(operator, "?#"):
			variants = appendToEach(variants, operator+wildcard)
		case strings.ContainsAny(operator, "/.;") && len(variants) < maxVariants:
			// With no value, the operator is left out too.
			variants = slices.Concat(variants, appendToEach(variants, operator+wildcard))
		default:
			variants = appendToEach(variants, wildcard)
		}
	}
	var patterns []glob.Pattern
	for _, variant := range appendToEach(variants, template[end:]) {
		patterns = append(patterns, asGlob(wildcards.ReplaceAllLiteralString(variant, wildcard)))
	}
	return patterns
}

func appendToEach(texts []string, suffix string) []string {
	longer := make([]string, len(texts))
	for i, text := range texts {
		longer[i] = text + suffix
	}
	return longer
}
