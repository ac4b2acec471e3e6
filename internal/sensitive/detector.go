package sensitive

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/patterns"
)

// The classes of built-in detectors, as a pack's detect names them.
const (
	Secrets = "secrets"
	Email   = "email"
	Phone   = "phone"
	Card    = "card"
	IBAN    = "iban"
)

// TooMany is the kind and class of the one match, all of the text, where there are too many to list.
const TooMany = "too-many-values"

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
	// Quote goes on both sides of the placeholder of a bare number in JSON, to keep that valid. Otherwise it is empty.
	Quote string
}

// A Detector is safe for concurrent use.
type Detector struct {
	secrets  *index // nil unless secrets are looked for
	email    bool
	phone    bool
	card     bool
	iban     bool
	patterns []Pattern
	set      patterns.Set // of patterns, by the same indexes
	allow    []glob.Pattern
	also     *Detector // the second of a union; nil otherwise
	seed     maphash.Seed
}

// New returns a detector, or an error for an unknown class.
func New(options Options) (*Detector, error) {
	d := &Detector{patterns: options.Patterns, seed: maphash.MakeSeed()}
	for _, class := range options.Detect {
		switch class {
		case Secrets:
			secrets, err := loadIndex()
			if err != nil {
				return nil, err
			}
			d.secrets = secrets
		case Email:
			d.email = true
		case Phone:
			d.phone = true
		case Card:
			d.card = true
		case IBAN:
			d.iban = true
		default:
			return nil, fmt.Errorf("%q is not a detector: use one of %s", class, strings.Join(Classes(), ", "))
		}
	}
	for _, pattern := range options.Patterns {
		d.set.Add(pattern.expression)
	}
	for _, text := range options.Allow {
		d.allow = append(d.allow, glob.New(text))
	}
	return d, nil
}

// Union returns a detector that finds what either finds. Each one's allowed values excuse only its own findings.
func Union(first, second *Detector) *Detector {
	both := *first
	both.also = second
	both.seed = maphash.MakeSeed()
	return &both
}

// Seed is for hashes of what d has searched. No other detector has it, since another may find more.
func (d *Detector) Seed() maphash.Seed { return d.seed }

// Kinds lists, in order, every kind that a match can have.
func (d *Detector) Kinds() []string {
	var kinds []string
	if d.secrets != nil {
		kinds = append(kinds, secret.kind(), password.kind(), authorization.kind())
		for _, t := range d.secrets.triggers {
			if t.kind != "" {
				kinds = append(kinds, t.kind)
			}
		}
	}
	for class, isOn := range map[string]bool{Email: d.email, Phone: d.phone, Card: d.card, IBAN: d.iban} {
		if isOn {
			kinds = append(kinds, class)
		}
	}
	for _, pattern := range d.patterns {
		kinds = append(kinds, pattern.name)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// Find returns the matches in text, in order and never overlapping.
func (d *Detector) Find(text string) []Match {
	return d.FindUnder("", text)
}

// FindUnder is Find for the value of an object's key, which may say that it is a secret.
func (d *Detector) FindUnder(key, text string) []Match {
	found := d.findUnder(key, text)
	if d.also != nil {
		found = append(found, d.also.findUnder(key, text)...)
	}
	if len(found) == 0 {
		return nil
	}
	found = merge(found)
	matches := make([]Match, 0, len(found))
	for _, f := range found {
		matches = append(matches, f.Match)
	}
	return matches
}

func (d *Detector) findUnder(key, text string) []finding {
	found := d.scan(key, text, 0)
	if isFull(found) {
		return []finding{newFinding(text, 0, len(text), TooMany, TooMany)}
	}
	if d.secrets != nil && key != "" {
		found = appendKeyed(found, key, text)
	}
	return d.withoutAllowed(found)
}

// scan looks at text as it stands and with its escapes decoded, since nothing says which is meant.
func (d *Detector) scan(key, text string, depth int) []finding {
	found := d.scanDecoded(text, depth)
	for from := 0; from < len(text) && !isFull(found); {
		end, next := nextPlaceholder(text, from)
		if end < 0 {
			end = len(text)
			next = end
		}
		plain := d.scanPlain(key, text[from:end])
		found = slices.Grow(found, len(plain))
		for _, f := range plain {
			f.Start += from
			f.End += from
			if isJSONNumber(text, f.Start, f.End) {
				f.Quote = `"`
			}
			found = append(found, withWholeEscapes(text, f))
		}
		from = next
	}
	return found
}

// scanPlain runs each detector on a text without placeholders.
func (d *Detector) scanPlain(key, text string) []finding {
	var found []finding
	if d.secrets != nil {
		found = d.secrets.find(text)
	}
	if d.email {
		found = appendEmails(found, text)
	}
	if d.iban {
		found = appendIBANs(found, text)
	}
	if d.card || d.phone {
		found = d.appendNumbers(found, key, text)
	}
	if len(d.patterns) > 0 {
		found = d.appendPatterns(found, text)
	}
	return found
}

// withoutAllowed drops the allowed values. Each class is judged alone, so
// that an allowed address does not excuse a password that overlaps it.
func (d *Detector) withoutAllowed(found []finding) []finding {
	if len(d.allow) == 0 || len(found) == 0 {
		return found
	}
	return slices.DeleteFunc(mergeByClass(found), func(f finding) bool {
		return slices.ContainsFunc(d.allow, func(p glob.Pattern) bool { return p.Match(f.Value) })
	})
}
