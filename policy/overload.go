package policy

import (
	"context"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/inflight"
)

// A workroom holds what one body becomes: decompressed, and decoded.
type workroom struct {
	inflight.Room
	ctx context.Context
}

func (w *workroom) take(more int) bool { return w.Resize(w.ctx, w.Size()+more) }

func (w *workroom) forTree(text string) *dialect.Fault { return dialect.Room(w.take).ForTree(text) }

func (r *Response) workroom(ctx context.Context) *workroom {
	return &workroom{r.engine.expanding.ResponseRoom(), ctx}
}

// Shed drops what is held, for want of room, and returns the error to send.
func (r *Response) Shed(ctx context.Context) Release { return r.stop(ctx, dialect.Overloaded) }
