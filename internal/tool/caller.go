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
	// baseline is the same sender as the baseline knows it, or nil. Caller is part
	// of the Go API, so this is reached through functions and not through methods.
	baseline *Caller
}

// WithBaseline returns c, known to the baseline as another caller. That may be nil.
func WithBaseline(c Caller, baseline *Caller) Caller {
	c.baseline = baseline
	return c
}

// BaselineCaller is the caller that a baseline's rules judge.
func BaselineCaller(c *Caller) Caller {
	if c.baseline == nil {
		return Caller{}
	}
	return *c.baseline
}

// KnownID is the ID or, for a caller that only the baseline knows, the one that it has there.
func KnownID(c *Caller) string {
	if c.ID == "" && c.baseline != nil {
		return c.baseline.ID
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
