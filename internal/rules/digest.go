package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
)

// plainFields are fields that name places, and so can be left out of a digest.
func (l *Loader) plainFields(paths []packfile.At[string]) []field {
	fields := l.fields(paths)
	for i, path := range paths {
		if fields[i].query != "" {
			l.File.Errorf(path.Position, "this path must be plain keys, such as note or meta.trace_id")
		}
	}
	return fields
}

// digestOf identifies arguments, less some fields, whatever their key order,
// spacing and escapes.
func digestOf(arguments tree, without []field) string {
	skipped := make([][]string, len(without))
	for i, f := range without {
		skipped[i] = f.steps
	}
	digest := sha256.New()
	writeCanonical(digest, arguments, skipped)
	return hex.EncodeToString(digest.Sum(nil))
}

// writeCanonical is a stored format: a change would free every key in use.
func writeCanonical(w io.Writer, value tree, skipped [][]string) {
	child := func(key string, value tree, inList bool) {
		var below [][]string
		for _, steps := range skipped {
			if len(steps) > 0 && (steps[0] == key || (inList && steps[0] == "#")) {
				below = append(below, steps[1:])
				if len(steps) == 1 {
					return
				}
			}
		}
		fmt.Fprintf(w, "%d:%s", len(key), key)
		writeCanonical(w, value, below)
	}
	switch value := value.(type) {
	case object:
		fmt.Fprint(w, "{")
		for _, key := range slices.Sorted(maps.Keys(value)) {
			child(key, value[key], false)
		}
		fmt.Fprint(w, "}")
	case []tree:
		fmt.Fprint(w, "[")
		for i, entry := range value {
			child(strconv.Itoa(i), entry, true)
		}
		fmt.Fprint(w, "]")
	case string:
		fmt.Fprintf(w, "s%d:%s", len(value), value)
	case json.Number:
		fmt.Fprintf(w, "n%s;", exactNumber(string(value)))
	default:
		fmt.Fprintf(w, "%v;", value)
	}
}

var (
	surrogate    = regexp.MustCompile(`\\u[dD][89a-fA-F]`)
	wholeEscapes = regexp.MustCompile(`\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..`)
)

// hasLoneSurrogate finds what a digest cannot tell from U+FFFD, though a handler may.
func hasLoneSurrogate(text string) bool {
	return surrogate.MatchString(text) && surrogate.MatchString(wholeEscapes.ReplaceAllLiteralString(text, ""))
}

// exactNumber gives 10, 10.0 and 1e1 one spelling, and loses no digit.
func exactNumber(number string) string {
	mantissa, written, _ := strings.Cut(strings.ToLower(number), "e")
	exponent, _ := strconv.Atoi(written)
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	return mantissa[:len(mantissa)-len(unsigned)] + significant + "e" + strconv.Itoa(exponent-len(fraction)+len(digits)-len(significant))
}
