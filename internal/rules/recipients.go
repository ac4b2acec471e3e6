package rules

import (
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/policy/decision"
)

const maxAddress = 1000

type recipientSettings struct {
	Askable
	Fields  []packfile.At[string] `key:"fields" is:"required" about:"Paths to addresses, or to lists of them."`
	Domains []packfile.At[string] `key:"domains" is:"required" about:"example.org, or *.example.org for those under it."`
}

// allowedDomains are those that a call may address.
type allowedDomains struct {
	domains []glob.Pattern
	listed  string // the domains, for messages
}

var (
	domainPattern = regexp.MustCompile(`^(\*|(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*)$`)
	// Mail servers route by "%" and "!", and by what quotes or an encoded word hide.
	plainAddress = regexp.MustCompile(`^[\pL\pM\pN.#$&'*+/=^_{|}~-]+@([A-Za-z0-9_.-]+)$`)
)

func (l *Loader) recipients(settings *recipientSettings, parent source) *confinement {
	var allowed allowedDomains
	var listed []string
	for _, domain := range settings.Domains {
		lower := strings.ToLower(domain.Value)
		if !domainPattern.MatchString(lower) {
			l.File.Errorf(domain.Position, "a domain is example.org, or *.example.org for those under it, in ASCII (xn--)")
		}
		allowed.domains = append(allowed.domains, glob.New(lower))
		listed = append(listed, lower)
	}
	allowed.listed = strings.Join(listed, ", ")
	c := l.confinement("recipients", decision.RecipientNotAllowed, parent, settings.entry(), settings.Fields)
	c.problem = allowed.problem
	return c
}

func (a *allowedDomains) problem(value tree) string {
	if value == "" {
		return ""
	}
	text, _ := value.(string)
	domain, ok := domainOf(text)
	if !ok {
		return "is not one plain e-mail address"
	}
	if slices.ContainsFunc(a.domains, func(allowed glob.Pattern) bool { return allowed.Match(domain) }) {
		return ""
	}
	return "is outside the allowed domains (" + a.listed + ")"
}

// domainOf accepts only what every mail library reads as the same one address.
func domainOf(text string) (domain string, ok bool) {
	if len(text) > maxAddress || strings.ContainsFunc(text, unicode.IsControl) {
		return "", false
	}
	// Some clients write an address that has no name as its own name.
	name, rest, _ := strings.Cut(text, " <")
	if strings.Trim(name, `"'`)+">" == rest {
		text = "<" + rest
	}
	parsed, err := mail.ParseAddress(text)
	if err != nil {
		return "", false
	}
	parts := plainAddress.FindStringSubmatch(parsed.Address)
	hasSecondAddress := strings.Count(text, "@") != 1 || strings.Contains(parsed.Name, "@")
	if parts == nil || hasSecondAddress {
		return "", false
	}
	return strings.ToLower(parts[1]), true
}
