package rules

import (
	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/strictjson"
)

// A vocabulary is every name and pattern of tools that a pack writes.
type vocabulary struct {
	written glob.Table[struct{}]
	folded  glob.Table[glob.Pattern]
}

func (v *vocabulary) add(pattern string) {
	v.written.Add(pattern, struct{}{})
	v.folded.Add(strictjson.Fold(pattern), glob.New(pattern))
}

// Spelling returns the pack's own spelling of a name that came in a path, whose
// letter case a server may ignore. It reports false if there is no telling.
func (c *Chain) Spelling(name string) (string, bool) {
	for pattern := range c.vocabulary.written.Matching(name) {
		if pattern.IsExact() {
			return name, true
		}
	}
	for _, pattern := range c.vocabulary.folded.Matching(strictjson.Fold(name)) {
		if pattern.IsExact() {
			return pattern.Prefix(), true
		}
		if !pattern.Match(name) {
			return name, false
		}
	}
	return name, true
}
