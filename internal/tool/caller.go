package tool

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/strictjson"
)

// Anonymous is the name of a caller with no identity.
const Anonymous = "anonymous"

const groupPrefix = "group:"

// A Caller is who sent a request. The zero Caller is anonymous. Its slices and
// claims are shared between checks and must not be changed.
type Caller struct {
	ID             string
	Scopes, Groups []string
	Claims         map[string]strictjson.Tree
	// Baseline is the same sender as the baseline knows it. It is nil if that knows nothing.
	Baseline *Caller
}

// ForBaseline is the caller that a baseline's rules judge.
func (c *Caller) ForBaseline() Caller {
	if c.Baseline == nil {
		return Caller{}
	}
	return *c.Baseline
}

// KnownID is the ID or, for a caller that only the baseline knows, the one that it has there.
func (c *Caller) KnownID() string {
	if c.ID == "" && c.Baseline != nil {
		return c.Baseline.ID
	}
	return c.ID
}

// Name is the ID, or Anonymous. A subject can be called "anonymous" too, so
// only the ID tells callers apart.
func (c *Caller) Name() string {
	if c.ID == "" {
		return Anonymous
	}
	return c.ID
}

// Is reports whether who names c. Ids, groups and the word "anonymous" are
// kept apart, so that no choice of subject can claim the other two.
func (c *Caller) Is(who glob.Pattern) bool {
	if who.IsExact() && who.Prefix() == Anonymous {
		return c.ID == ""
	}
	if c.ID == "" {
		return false
	}
	if strings.HasPrefix(who.Prefix(), groupPrefix) {
		return slices.ContainsFunc(c.Groups, func(group string) bool { return who.Match(groupPrefix + group) })
	}
	return who.Match(c.ID)
}
