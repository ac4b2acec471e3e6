package policy

import (
	"context"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

var overloaded = dialect.Faultf(decision.Overloaded, "toolgate has no room for another large body; try again, or raise --max-in-flight")

// Shed drops what is held, for want of room, and returns the error to send.
func (r *Response) Shed(ctx context.Context) Release { return r.stop(ctx, overloaded) }
