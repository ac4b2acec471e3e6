package httpbody

import (
	"context"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A Workspace reserves memory for what one body becomes: decompressed text,
// and decoded values. A nil Workspace has no bound.
type Workspace struct {
	reservation Reservation
	ctx         context.Context
}

// NewWorkspace waits for memory no longer than ctx allows.
func NewWorkspace(ctx context.Context, reservation Reservation) Workspace {
	return Workspace{reservation: reservation, ctx: ctx}
}

// Grow reserves more bytes or, if more is negative, gives some back.
func (w *Workspace) Grow(more int) bool {
	return w == nil || w.reservation.Resize(w.ctx, w.reservation.Size()+more)
}

// GrowForTree reserves the most that JSON may take once it is decoded.
func (w *Workspace) GrowForTree(text string) error {
	const bytesPerValue = 64
	values := 1 + strings.Count(text, ",") + 2*strings.Count(text, "[") + (1+strictjson.ObjectCost)*strings.Count(text, "{")
	if !w.Grow(bytesPerValue * min(values, tool.MaxArgumentValues)) {
		return tool.ErrOverloaded
	}
	return nil
}

// Release gives all the memory back.
func (w *Workspace) Release() { w.reservation.Release() }
