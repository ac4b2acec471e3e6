package history

import (
	"encoding/binary"
	"errors"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// format is the version of the tables, and the first byte of each encoded value.
const format = 1

// usualRowSize is a little under what an allowed call's row takes when encoded.
const usualRowSize = 320

var (
	errDamaged = errors.New("a part of the history is damaged")
	// ErrNewer means that this toolgate must leave the history as it is.
	ErrNewer = errors.New("the history has a format that this toolgate does not know: run the toolgate that wrote it")
)

// Encode returns rows as the argument of [AppendSQL].
func Encode(rows []Row) []byte {
	size := 1
	for i := range rows {
		size += len(rows[i].Item) + 192
	}
	out := append(make([]byte, 0, size), format)
	for i := range rows {
		out = appendRow(out, &rows[i])
	}
	return out
}

func appendRow(out []byte, r *Row) []byte {
	out = appendNumbers(out, nanos(r.Time), r.serial, bit(r.IsBatched))
	out = appendTexts(out, r.ID, r.ApprovalID, r.Pack, r.Caller)
	out = appendTexts(out, string(r.Stage), string(r.Verdict), string(r.Code), string(r.ShadowVerdict))
	for _, list := range [...][]string{r.Links, r.Tools, r.Rules, r.ShadowRules, r.Askers.Tools} {
		out = appendNumbers(out, int64(len(list)))
		out = appendTexts(out, list...)
	}
	out = appendTexts(out, r.Askers.Entries)
	out = appendNumbers(out, bit(r.Askers.Rules))
	out = appendShares(out, r.Shares)
	out = appendNumbers(out, int64(len(r.Item)))
	return append(out, r.Item...)
}

func bit(isSet bool) int64 {
	if isSet {
		return 1
	}
	return 0
}

func appendNumbers(out []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		out = binary.AppendVarint(out, n)
	}
	return out
}

func appendTexts(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = binary.AppendVarint(out, int64(len(text)))
		out = append(out, text...)
	}
	return out
}

// decodeRows returns rows whose items point into data.
func decodeRows(data []byte) ([]Row, error) {
	rows := make([]Row, 0, min(len(data)/usualRowSize+1, sealRows))
	d := newDecoder(data)
	for d.hasMore() {
		rows = append(rows, Row{
			Time:          time.Unix(0, d.number()).UTC(),
			serial:        d.number(),
			IsBatched:     d.number() == 1,
			ID:            d.text(),
			ApprovalID:    d.text(),
			Pack:          d.name(),
			Caller:        d.name(),
			Stage:         decision.Stage(d.name()),
			Verdict:       decision.Verdict(d.name()),
			Code:          decision.Code(d.name()),
			ShadowVerdict: decision.Verdict(d.name()),
			Links:         d.list(),
			Tools:         d.list(),
			Rules:         d.list(),
			ShadowRules:   d.list(),
			Askers:        Askers{Tools: d.list(), Entries: d.name(), Rules: d.number() == 1},
			Shares:        d.shares(),
			Item:          d.bytes(),
		})
	}
	return rows, d.err
}

func (t tally) encode() []byte {
	out := []byte{format}
	for k, c := range t {
		out = appendTexts(out, k.pack, k.caller, k.tools, k.rules, k.shadowRules)
		out = appendNumbers(out, c.Calls, c.Refused, c.Pending, c.Shadow)
	}
	return out
}

// addEncoded adds a stored tally's counts.
func (t tally) addEncoded(data []byte) error {
	d := newDecoder(data)
	for d.hasMore() {
		k := kind{d.name(), d.name(), d.name(), d.name(), d.name()}
		t.add(k, Counts{d.number(), d.number(), d.number(), d.number()})
	}
	return d.err
}

// A decoder reads what the append functions wrote. After an error it returns zeros.
type decoder struct {
	rest  []byte
	names map[string]string
	err   error
}

func newDecoder(data []byte) *decoder {
	switch {
	case len(data) == 0:
		return &decoder{err: errDamaged}
	case data[0] != format:
		return &decoder{err: ErrNewer}
	default:
		return &decoder{rest: data[1:], names: map[string]string{}}
	}
}

func (d *decoder) hasMore() bool { return len(d.rest) > 0 }

func (d *decoder) fail() {
	d.rest = nil
	d.err = errDamaged
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) length() int64 {
	n := d.number()
	if n < 0 || n > int64(len(d.rest)) {
		d.fail()
		return 0
	}
	return n
}

func (d *decoder) bytes() []byte {
	n := d.length()
	value := d.rest[:n:n]
	d.rest = d.rest[n:]
	return value
}

func (d *decoder) text() string { return string(d.bytes()) }

// name is text, for one that is likely to come again.
func (d *decoder) name() string {
	raw := d.bytes()
	if len(raw) == 0 {
		return ""
	}
	name, isKnown := d.names[string(raw)]
	if !isKnown {
		name = string(raw)
		d.names[name] = name
	}
	return name
}

func (d *decoder) list() []string {
	var list []string
	for range d.length() {
		list = append(list, d.name())
	}
	return list
}
