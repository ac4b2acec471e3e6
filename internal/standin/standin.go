// Package standin carries a test case's answer for the semantic validator
// through the engine. It is internal, so no server or embedder can set one.
package standin

import "context"

// An Answer is spelled as in a test file.
type Answer string

// The answers.
const (
	Valid   Answer = "valid"
	Invalid Answer = "invalid"
	Error   Answer = "error"
)

type key struct{}

// With has the checks under ctx take the answer, and call no validator.
func With(ctx context.Context, answer Answer) context.Context {
	return context.WithValue(ctx, key{}, answer)
}

// From returns the answer, if one is given.
func From(ctx context.Context) (Answer, bool) {
	answer, given := ctx.Value(key{}).(Answer)
	return answer, given
}
