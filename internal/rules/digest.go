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
)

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

// writeCanonical writes a value without the paths in skipped. Its output is a
// stored format: a change would free every key in use.
func writeCanonical(w io.Writer, value tree, skipped [][]string) {
	switch value := value.(type) {
	case object:
		fmt.Fprint(w, "{")
		for _, key := range slices.Sorted(maps.Keys(value)) {
			writeMember(w, key, value[key], skipped, false)
		}
		fmt.Fprint(w, "}")
	case []tree:
		fmt.Fprint(w, "[")
		for i, entry := range value {
			writeMember(w, strconv.Itoa(i), entry, skipped, true)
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

// writeMember writes one member of an object or entry of a list, unless a skipped path ends at it.
func writeMember(w io.Writer, key string, value tree, skipped [][]string, inList bool) {
	var skippedBelow [][]string
	for _, steps := range skipped {
		if len(steps) == 0 {
			continue
		}
		leadsHere := steps[0] == key || (inList && steps[0] == eachEntry)
		if !leadsHere {
			continue
		}
		if len(steps) == 1 {
			return
		}
		skippedBelow = append(skippedBelow, steps[1:])
	}
	fmt.Fprintf(w, "%d:%s", len(key), key)
	writeCanonical(w, value, skippedBelow)
}

var (
	surrogate    = regexp.MustCompile(`\\u[dD][89a-fA-F]`)
	wholeEscapes = regexp.MustCompile(`\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..`)
)

// hasLoneSurrogate finds what a digest cannot tell from U+FFFD, though a handler may.
func hasLoneSurrogate(text string) bool {
	if !surrogate.MatchString(text) {
		return false
	}
	withoutPairs := wholeEscapes.ReplaceAllLiteralString(text, "")
	return surrogate.MatchString(withoutPairs)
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
	sign := mantissa[:len(mantissa)-len(unsigned)]
	trailingZeros := len(digits) - len(significant)
	return sign + significant + "e" + strconv.Itoa(exponent-len(fraction)+trailingZeros)
}
