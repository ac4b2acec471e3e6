package urls

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

// Whatever is accepted has the same host for net/url, and for a parser that
// follows browsers: it drops tabs and line breaks, and reads a backslash as a slash.
func TestParsersAgreeOnWhatIsAccepted(t *testing.T) {
	pieces := []string{"a.test", "B.test", ".", "@", ":", "80", "/", `\`, "?", "#", "%2e", "%40", "\t", " ", "。", "[::1]", "0x7f", ";"}
	likeBrowser := strings.NewReplacer("\t", "", `\`, "/")
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for range 50000 {
		text := "https://"
		for range 1 + random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		target, err := Parse(text)
		if err != nil {
			continue
		}
		accepted++
		for _, reading := range []string{text, likeBrowser.Replace(text)} {
			parsed, err := url.Parse(reading)
			if err != nil || parsed.User != nil || strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".") != target.Host {
				t.Fatalf("%q leads to %q, but net/url reads %#v, %v", text, target.Host, parsed, err)
			}
		}
	}
	if accepted < 1000 {
		t.Errorf("only %d URLs were accepted", accepted)
	}
}
