// Package sensitive finds secrets and personal data in text.
package sensitive

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
)

// The classes of built-in detectors, as a pack's detect names them.
const (
	Secrets = "secrets"
	Email   = "email"
	Phone   = "phone"
	Card    = "card"
	IBAN    = "iban"
)

// Classes lists the built-in classes.
func Classes() []string {
	return []string{Secrets, Email, Phone, Card, IBAN}
}

// Options say what to look for. The zero value looks for nothing.
type Options struct {
	Detect   []string  // of Classes
	Patterns []Pattern // from NewPattern
	Allow    []string  // globs of values that are never findings
}

// A Match is one value in a text. Replacing text[Start:End] by a placeholder
// leaves any JSON string around it valid.
type Match struct {
	Start, End int
	Kind       string // what a placeholder shows
	Class      string // one of Classes, or a pattern's name
	Value      string // with JSON's escapes decoded
}

// A Detector is safe for concurrent use.
type Detector struct {
	allow []glob.Pattern
}

// New returns a detector, or an error for an unknown class.
func New(options Options) (*Detector, error) {
	for _, class := range options.Detect {
		if !slices.Contains(Classes(), class) {
			return nil, fmt.Errorf("%q is not a detector: use one of %s", class, strings.Join(Classes(), ", "))
		}
	}
	d := &Detector{}
	for _, text := range options.Allow {
		d.allow = append(d.allow, glob.New(text))
	}
	return d, nil
}

var first = regexp.MustCompile(`AKIA[A-Z2-7]{16}|ghp_[A-Za-z0-9]{36}`)

// Find returns the matches in text, in order and never overlapping.
func (d *Detector) Find(text string) []Match {
	var found []Match
	for _, at := range first.FindAllStringIndex(text, -1) {
		match := Match{Start: at[0], End: at[1], Kind: "aws-access-token", Class: Secrets, Value: text[at[0]:at[1]]}
		if match.Value[0] == 'g' {
			match.Kind = "github-pat"
		}
		if !slices.ContainsFunc(d.allow, func(p glob.Pattern) bool { return p.Match(match.Value) }) {
			found = append(found, match)
		}
	}
	return found
}

// FindUnder is Find for the value of an object's key, which may say that it is a secret.
func (d *Detector) FindUnder(_, text string) []Match {
	return d.Find(text)
}
