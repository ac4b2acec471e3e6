package strictjson

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator writes JSON that is dense in the things that parsers disagree on.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator {
	return generator{rand.New(rand.NewPCG(seed, 0))}
}

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) space() string { return g.pick("", "", "", " ", "\r\n\t") }

func (g generator) quoted() string {
	text := `"`
	for range g.IntN(5) {
		text += g.pick("a", "some prose", "é", "😀", "\uFFFD", "\x7f", "{", "]", ",", ":", `\"`, `\\`, `\/`, `\n`,
			`\u0000`, `\u00E9`, `\ud83d\ude00`, `\ud83d`, `\ude00`)
	}
	return text + `"`
}

func (g generator) key() string {
	return g.pick(`"tools"`, `"name"`, `"type"`, `"Tools"`, `"toolſ"`, `"t\u006fols"`, `"tool"`, g.quoted(), g.quoted())
}

func (g generator) value(depth int) string {
	kind := g.IntN(6)
	if depth == 0 || kind == 0 {
		return g.pick(g.quoted(), g.quoted(), "true", "false", "null", "0", "-0", "12.50", "-1E+2", "3e-7")
	}
	parts := make([]string, g.IntN(4))
	for i := range parts {
		parts[i] = g.space() + g.value(depth-1) + g.space()
		if kind > 2 {
			parts[i] = g.space() + g.key() + g.space() + ":" + parts[i]
		}
	}
	if kind > 2 {
		return "{" + strings.Join(parts, ",") + g.space() + "}"
	}
	return "[" + strings.Join(parts, ",") + g.space() + "]"
}

// text nests deeper than the outline goes.
func (g generator) text() string { return g.space() + g.value(g.IntN(outlineDepth+3)) + g.space() }

func (g generator) mutate(text string) []byte {
	data := []byte(text)
	at := g.IntN(len(text))
	piece := g.pick(`"`, `\`, ",", ":", "{", "}", "[", "]", "0", "-", "+", ".", "e", "u", "\f", "\xed\xa0\x80", "\xc0\xaf")
	switch g.IntN(5) {
	case 0:
		return data[:at]
	case 1:
		return slices.Delete(data, at, at+1)
	case 2:
		return slices.Insert(data, at, []byte(piece)...)
	case 3:
		data[at] = byte(g.Uint32() & 0xFF)
	}
	return data
}
