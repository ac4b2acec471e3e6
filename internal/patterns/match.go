package patterns

import (
	"context"
	"regexp"
	"strings"
)

// longText is the size from which a search can take a good part of a check's time.
const longText = 256 << 10

// Match reports whether a pattern matches text. It gives up, and reports false, soon after ctx ends.
func Match(ctx context.Context, pattern *regexp.Regexp, text string) bool {
	if len(text) < longText {
		return pattern.MatchString(text)
	}
	// A reader is searched without skipping ahead to the pattern's literal start, so skip here what can be skipped.
	if prefix, _ := pattern.LiteralPrefix(); !strings.Contains(text, prefix) {
		return false
	}
	matches := pattern.MatchReader(&interruptibleReader{ctx: ctx, text: strings.NewReader(text)})
	return matches && ctx.Err() == nil
}

// An interruptibleReader ends its text early once ctx has ended, which is the only way to stop a regexp.
type interruptibleReader struct {
	ctx  context.Context
	text *strings.Reader
	read int
}

func (r *interruptibleReader) ReadRune() (rune, int, error) {
	const checkEvery = 4096
	r.read++
	if r.read%checkEvery == 0 && r.ctx.Err() != nil {
		r.text.Reset("")
	}
	return r.text.ReadRune()
}
