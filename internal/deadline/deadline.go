// Package deadline leaves time to answer a proxy.
package deadline

import (
	"context"
	"time"
)

// Before ends a wait while there is still time to answer. If the
// proxy's timeout came first, a proxy that fails open would allow the request.
func Before(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, limited := ctx.Deadline()
	if !limited {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/4, 250*time.Millisecond)))
}
