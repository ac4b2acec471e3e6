package history

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	flushEvery    = 200 * time.Millisecond
	maintainEvery = time.Second
	// maintainPause lets the ledger's transactions in between two steps of maintenance.
	maintainPause = time.Millisecond
	signOffAfter  = 5 * time.Second
	// flushTimeout is how long a reader, or the end of the process, waits for the queue.
	flushTimeout = 3 * time.Second
	stepTimeout  = 10 * time.Second
)

// A Batch is what a [Writer] sends. One with no rows says that the writer has none left.
type Batch struct {
	Writer, Number int64
	Rows           []Row
}

// A Writer adds rows to a log in batches, and maintains it. As a [Reader] it
// first writes what it holds, so a process always sees its own rows.
type Writer struct {
	log    Log
	now    func() time.Time
	limits Limits
	queue  queue

	turn     chan struct{} // guards batch and lastSent
	batch    Batch         // has rows until the log has taken them
	lastSent time.Time     // zero once the writer has signed off

	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewWriter starts a writer, which the caller must close before the log.
func NewWriter(log Log, limits Limits, now func() time.Time) *Writer {
	ctx, stop := context.WithCancel(context.Background())
	w := &Writer{log: log, now: now, limits: limits, turn: make(chan struct{}, 1), stop: stop}
	w.batch.Writer = rand.Int64() //nolint:gosec // it only tells processes apart
	w.running.Go(func() { w.run(ctx) })
	return w
}

// Add queues a row, and never blocks. If the queue is full, the row becomes part of a gap.
func (w *Writer) Add(row Row) { w.queue.add(row) }

func (w *Writer) run(ctx context.Context) {
	flushes := time.NewTicker(flushEvery)
	defer flushes.Stop()
	upkeep := time.NewTimer(maintainEvery)
	defer upkeep.Stop()
	writing := trouble{what: "written"}
	maintaining := trouble{what: "indexed or pruned"}
	for {
		select {
		case <-ctx.Done():
			return
		case <-flushes.C:
			writing.note(ctx, w.flush(ctx, stepTimeout, signOffAfter))
		case <-upkeep.C:
			hasMore, err := w.maintain(ctx)
			maintaining.note(ctx, err)
			upkeep.Reset(maintainEvery)
			if hasMore && err == nil {
				upkeep.Reset(maintainPause)
			}
		}
	}
}

func (w *Writer) maintain(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return w.log.Maintain(ctx, w.now(), w.limits)
}

// flush sends what is queued, and signs off if nothing has been sent for idle.
func (w *Writer) flush(ctx context.Context, timeout, idle time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := w.send(ctx); err != nil {
		return err
	}
	for hasMore := true; hasMore; {
		w.batch.Number++
		w.batch.Rows, hasMore = w.queue.take()
		if err := w.send(ctx); err != nil {
			return err
		}
	}
	if w.lastSent.IsZero() || time.Since(w.lastSent) < idle {
		return nil
	}
	err := w.log.Deliver(ctx, w.batch)
	if err == nil {
		w.lastSent = time.Time{}
	}
	return err
}

// send keeps a batch that fails as it is, since the log may have taken it all the same.
func (w *Writer) send(ctx context.Context) error {
	if len(w.batch.Rows) == 0 {
		return nil
	}
	if err := w.log.Deliver(ctx, w.batch); err != nil {
		return err
	}
	w.batch.Rows = nil
	w.lastSent = time.Now()
	return nil
}

// Close writes what is queued, and logs what it could not.
func (w *Writer) Close() {
	w.stop()
	w.running.Wait()
	err := w.flush(context.Background(), flushTimeout, 0)
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	lost := int64(len(w.batch.Rows)) + w.queue.count()
	if err != nil && lost > 0 {
		slog.Error("the last rows of the history are lost", "rows", lost, "error", err)
	}
}

// catchUp leaves a failure to the next flush, since a full disk can still be read.
func (w *Writer) catchUp(ctx context.Context) { _ = w.flush(ctx, flushTimeout, signOffAfter) }

// Page implements [Reader].
func (w *Writer) Page(ctx context.Context, filter Filter) (Page, error) {
	w.catchUp(ctx)
	return w.log.Page(ctx, filter)
}

// Story implements [Reader].
func (w *Writer) Story(ctx context.Context, id string, maySee Guard) ([]Row, error) {
	w.catchUp(ctx)
	return w.log.Story(ctx, id, maySee)
}

// Overview implements [Reader].
func (w *Writer) Overview(ctx context.Context, period Period) (Overview, error) {
	w.catchUp(ctx)
	return w.log.Overview(ctx, period)
}

// A trouble logs when some work begins to fail, and when that ends.
type trouble struct {
	what      string
	isFailing bool
}

func (t *trouble) note(ctx context.Context, err error) {
	if ctx.Err() != nil || t.isFailing == (err != nil) {
		return
	}
	t.isFailing = err != nil
	if t.isFailing {
		slog.Warn("the history cannot be "+t.what+", and toolgate keeps trying", "error", err)
		return
	}
	slog.Info("the history is " + t.what + " again")
}
