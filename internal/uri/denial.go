package uri

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"toolgate.example/toolgate/internal/glob"
)

// A Denial is a pattern that matches a URI however a server may read it.
type Denial struct {
	place      glob.Pattern
	parameters []glob.Pattern // each must be among the URI's, in any order
}

// NewDenial compiles a pattern.
func NewDenial(written glob.Pattern) Denial {
	address, rest := cutBefore(withWildcards(written), "?#")
	denial := Denial{place: asGlob(places(fold(decoded(address)))[0])}
	for _, parameter := range parametersOf(fold(decoded(rest))) {
		denial.parameters = append(denial.parameters, asGlob(parameter))
	}
	return denial
}

// Readings are all that servers may make of one URI.
type Readings struct{ places, parameters []string }

// Read gives the readings of a URI.
func Read(uri string) Readings {
	var r Readings
	// A server may cut off the query before any decoding, after it, or never.
	for _, layer := range Decodings(uri) {
		address, rest := cutBefore(layer, "?#")
		withQuery, _ := cutBefore(layer, "#")
		for _, text := range slices.Compact([]string{address, withQuery, layer}) {
			r.places = append(r.places, places(fold(decoded(text)))...)
		}
		r.parameters = append(r.parameters, parametersOf(fold(rest))...)
	}
	slices.Sort(r.places)
	r.places = slices.Compact(r.places)
	return r
}

// ReadPattern gives readings that a denial matches only if it covers the whole of a pattern.
func ReadPattern(written glob.Pattern) Readings { return Read(withWildcards(written)) }

// Matches reports whether any reading is denied. A folder's denial covers the folder itself.
func (d *Denial) Matches(r *Readings) bool {
	isDenied := func(place string) bool { return d.place.Match(place) || d.place.Match(place+"/") }
	isMissing := func(parameter glob.Pattern) bool { return !slices.ContainsFunc(r.parameters, parameter.Match) }
	return slices.ContainsFunc(r.places, isDenied) && !slices.ContainsFunc(d.parameters, isMissing)
}

func decoded(text string) string {
	layers := Decodings(text)
	return layers[len(layers)-1]
}

// fold equates what file systems and browsers do.
func fold(text string) string {
	text = strings.ReplaceAll(lineBreaks.Replace(text), `\`, "/")
	return norm.NFC.String(strings.ToLower(strings.TrimSpace(text)))
}

func parametersOf(text string) []string {
	text = strings.ReplaceAll(text, "+", " ")
	return strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("?#&", c) })
}

// places spells an address with single slashes. The first has its whole
// authority, and the others lack a part of it that a server may ignore.
func places(address string) []string {
	scheme, rest := cutScheme(address)
	if scheme == "" && strings.HasPrefix(rest, "/") {
		scheme = "file:"
	}
	segments := segmentsOf(rest)
	if scheme == "" || len(segments) == 0 {
		return []string{scheme + strings.Join(segments, "/")}
	}
	user, host := cutUser(segments[0])
	host = strings.Replace(plainHost(scheme, host), ".:", ":", 1)
	host = strings.TrimRight(host, ".")
	authorities := []string{user + host}
	if name, _, hasPassword := strings.Cut(user, ":"); hasPassword {
		authorities = append(authorities, name+"@"+host)
	}
	if user != "" {
		authorities = append(authorities, host)
	}
	namesHost := strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "///")
	if scheme == "file:" && namesHost {
		authorities = append(authorities, "")
	}
	spellings := make([]string, len(authorities))
	for i, authority := range authorities {
		segments[0] = authority
		spellings[i] = scheme + "/" + strings.TrimPrefix(strings.Join(segments, "/"), "/")
	}
	return spellings
}

// segmentsOf leaves out empty and "." segments, and the dots and spaces that Windows drops from the end of a name.
func segmentsOf(path string) []string {
	var segments []string
	for segment := range strings.SplitSeq(path, "/") {
		if name := strings.TrimRight(segment, ". "); name != "" {
			segments = append(segments, name)
		}
	}
	return segments
}
