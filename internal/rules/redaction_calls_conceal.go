package rules

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/redact"
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

const (
	// A message quotes a value if it has all of it, or its first minQuoted bytes.
	minQuoted = 8
	// minValue is the shortest value that is looked for in messages.
	minValue = 4
	// hiddenValue takes the place of such a quotation.
	hiddenValue = "[redacted]"
)

// A Concealer keeps what a pack's redaction finds out of all that toolgate itself says and stores.
type Concealer struct {
	detector *sensitive.Detector
	listed   []Listed
	// values are those of some calls, in lower case and sorted.
	values []string
}

// Concealer returns one for the pack's redaction, whatever its mode, and false if it has none.
func (c *Chain) Concealer() (Concealer, bool) {
	if c.redaction == nil {
		return Concealer{}, false
	}
	return Concealer{detector: c.redaction.detector, listed: c.listed}, true
}

// Learn notes the values in calls. A message may quote one cut short, in
// another letter case or without the key before it, where no detector would know it.
func (c *Concealer) Learn(calls []tool.Call) {
	note := func(_ string, match *sensitive.Match) bool {
		value := lowerASCII(match.Value)
		quoted := strconv.Quote(value)
		if len(value) >= minValue {
			c.values = append(c.values, value, strictjson.Step(value)[1:], quoted[1:len(quoted)-1])
		}
		return true
	}
	for i := range calls {
		visitMatches(context.Background(), c.detector, []tree{calls[i].Name, calls[i].Arguments}, note)
	}
	slices.Sort(c.values)
	c.values = slices.Compact(c.values)
}

// Text conceals a message or a name. What the pack's own messages spell out, such as an address to write to, stays.
func (c *Concealer) Text(text string) string {
	return c.withoutValues(c.replace(text, func(n int) int { return n }))
}

// Path is Text for the path of a URL.
func (c *Concealer) Path(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil && decoded != path && c.Text(decoded) != decoded {
		path = decoded
	}
	return c.Text(path)
}

// Identity conceals a text by which the ledger tells calls apart. Its
// placeholders are numbered by a hash, so that different texts stay different.
func (c *Concealer) Identity(text string) string {
	return c.replace(text, func(int) int {
		sum := sha256.Sum256([]byte(text))
		return int(binary.BigEndian.Uint64(sum[:]) >> 1) //nolint:gosec // The shift makes it fit.
	})
}

func (c *Concealer) replace(text string, number func(int) int) string {
	var replacements []redact.Replacement
	for _, match := range c.detector.Find(text) {
		isInPack := slices.ContainsFunc(c.listed, func(rule Listed) bool { return strings.Contains(rule.source.message, match.Value) })
		if !isInPack {
			placeholder := sensitive.Placeholder(match.Kind, number(len(replacements)+1))
			replacements = append(replacements, redact.Replacement{Start: match.Start, End: match.End, Placeholder: placeholder})
		}
	}
	return redact.Apply(text, replacements)
}

// JSON conceals arguments or a definition. Only what the detector finds there changes, so that an approver can read the rest.
func (c *Concealer) JSON(raw json.RawMessage) (concealed json.RawMessage, changed bool) {
	if len(raw) == 0 {
		return raw, false
	}
	value, err := strictjson.ParseLenient(string(raw))
	if err != nil {
		return json.RawMessage(strictjson.Quote(c.Text(string(raw)))), true
	}
	replacements, err := redact.New(c.detector).JSON(context.Background(), value, nil)
	if err != nil {
		return json.RawMessage(strictjson.Quote(sensitive.Placeholder(sensitive.TooMany, 1))), true
	}
	if len(replacements) == 0 {
		return raw, false
	}
	return withoutRepeatsOf(value.Raw, replacements), true
}

// withoutRepeatsOf makes the replacements in JSON, and also where a value stands again without the key that gave it away.
func withoutRepeatsOf(raw string, replacements []redact.Replacement) json.RawMessage {
	var pairs []string
	for _, found := range replacements {
		if found.End-found.Start >= minQuoted && strings.HasPrefix(found.Placeholder, "[") {
			pairs = append(pairs, raw[found.Start:found.End], found.Placeholder)
		}
	}
	concealed := redact.Apply(raw, replacements)
	thorough := strings.NewReplacer(pairs...).Replace(concealed)
	if _, err := strictjson.ParseLenient(thorough); err != nil { // a value was also a part of a number
		return json.RawMessage(concealed)
	}
	return json.RawMessage(thorough)
}

func (c *Concealer) withoutValues(text string) string {
	if len(c.values) == 0 {
		return text
	}
	lower := lowerASCII(text)
	var replacements []redact.Replacement
	for at := 0; at < len(lower); at++ {
		if length := c.quotedLength(lower[at:]); length > 0 {
			replacements = append(replacements, redact.Replacement{Start: at, End: at + length, Placeholder: hiddenValue})
			at += length - 1
		}
	}
	return strings.ToValidUTF8(redact.Apply(text, replacements), "")
}

// quotedLength is how much of a value text starts with, or 0. The best is one of its neighbours in the sorted list.
func (c *Concealer) quotedLength(text string) (longest int) {
	at, _ := slices.BinarySearch(c.values, text)
	for _, value := range c.values[max(0, at-1):min(len(c.values), at+1)] {
		length := 0
		for length < min(len(value), len(text)) && value[length] == text[length] {
			length++
		}
		if length >= min(len(value), minQuoted) {
			longest = max(longest, length)
		}
	}
	return longest
}

// lowerASCII keeps every byte in its place, as strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b - 'A' + 'a'
		}
	}
	return string(lower)
}
