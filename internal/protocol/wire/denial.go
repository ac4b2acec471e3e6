package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const maxReasons = 10

// ErrHeaderMismatch is wrapped by the error for a header that contradicts the part of the body that it repeats.
var ErrHeaderMismatch = errors.New("make them equal")

// A Denial is a decision that does not allow, with all that its reply needs.
type Denial struct {
	decision.Decision
	Client Client

	// Cause, if set, is what was wrong with the request's form.
	Cause error
	// StatusOverride, if set, replaces the code's own status.
	StatusOverride int
	// RetryAfter, if set, is when the call may pass.
	RetryAfter time.Duration
	// BadToken says that a token came and was refused, so the client needs another.
	BadToken bool
	// Stored is what a replay answers with. It is nil if the result was not kept.
	Stored *tool.StoredResult
}

// Status is the HTTP status, unless the protocol has its own.
func (d *Denial) Status() int { return cmp.Or(d.StatusOverride, d.Code.Status()) }

// Reason words the refusal for a person or a model.
func (d *Denial) Reason() string {
	var reasons []string
	given := map[string]bool{} // two readings of one call give the same finding
	for _, finding := range d.Findings {
		if finding.Enforced() && !given[finding.Message] {
			given[finding.Message] = true
			reasons = append(reasons, strings.TrimSuffix(finding.Message, "."))
		}
	}
	more := len(reasons) - maxReasons
	if more > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more", more))
	}
	text := fmt.Sprintf("Blocked by toolgate (%s): %s. Decision %s.", d.Code, strings.Join(reasons, "; "), d.ID)
	return strings.ToValidUTF8(text, "\uFFFD")
}
