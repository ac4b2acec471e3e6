package rules

import (
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	maxAddress          = 1000
	maxRecipientReports = 20
)

type recipientSettings struct {
	Entry
	Fields  []packfile.At[string] `key:"fields" is:"required" about:"Paths to addresses, or to lists of them."`
	Domains []packfile.At[string] `key:"domains" is:"required" about:"example.org, or *.example.org for those under it."`
}

// recipients keeps a call's addresses inside some domains.
type recipients struct {
	source
	fields  []field
	domains []glob.Pattern
	listed  string // the domains, for messages
}

var (
	domainPattern = regexp.MustCompile(`^(\*|(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*)$`)
	// Mail servers route by "%" and "!", and by what quotes or an encoded word hide.
	plainAddress = regexp.MustCompile(`^[\pL\pM\pN.#$&'*+/=^_{|}~-]+@([A-Za-z0-9_.-]+)$`)
)

// recipients returns nil if none are written.
func (l *Loader) recipients(settings *recipientSettings, parent source) *recipients {
	if settings == nil {
		return nil
	}
	if len(settings.Fields) == 0 {
		l.File.Errorf(settings.Position, "recipients needs fields, which say where the addresses are")
	}
	r := &recipients{source: parent.child(settings.Entry), fields: l.fields(settings.Fields)}
	var listed []string
	for _, domain := range settings.Domains {
		lower := strings.ToLower(domain.Value)
		if !domainPattern.MatchString(lower) {
			l.File.Errorf(domain.Position, "a domain is example.org, or *.example.org for those under it, in ASCII (xn--)")
		}
		r.domains = append(r.domains, glob.New(lower))
		listed = append(listed, lower)
	}
	r.listed = strings.Join(listed, ", ")
	return r
}

// judge passes every call if r is nil.
func (r *recipients) judge(call *tool.Call) []decision.Finding {
	if r == nil {
		return nil
	}
	values, findings := r.lookUp(r.fields, call)
	for _, at := range values {
		findings = r.judgeValue(findings, call.Name, at)
	}
	return findings
}

// judgeValue adds the findings for an address, or for a list of them.
func (r *recipients) judgeValue(findings []decision.Finding, toolName string, at fieldValue) []decision.Finding {
	isEmpty := at.value == nil || at.value == ""
	if isEmpty || len(findings) == maxRecipientReports {
		return findings
	}
	if list, isList := at.value.([]tree); isList {
		for i, entry := range list {
			findings = r.judgeValue(findings, toolName, at.child("/"+strconv.Itoa(i), entry))
		}
		return findings
	}
	text, _ := at.value.(string)
	problem := "is not one plain e-mail address"
	if domain, ok := domainOf(text); ok {
		if slices.ContainsFunc(r.domains, func(allowed glob.Pattern) bool { return allowed.Match(domain) }) {
			return findings
		}
		problem = "is outside the allowed domains (" + r.listed + ")"
	}
	return append(findings, r.finding(decision.RecipientNotAllowed, toolName, at.pointer, "%s %s", argumentAt(at.pointer), problem))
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
