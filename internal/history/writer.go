package history

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	flushEvery    = 200 * time.Millisecond
	maintainEvery = time.Second
	// maintainPause lets the ledger's transactions in between two steps of maintenance.
	maintainPause = time.Millisecond
	// reportEvery is how often an idle writer tells the log that it is alive.
	reportEvery = 5 * time.Second
	// flushTimeout is how long a reader, or the end of the process, waits for the queue.
	flushTimeout = 3 * time.Second
	stepTimeout  = 10 * time.Second
)

// noteNumber is the Number of a batch that brings a [Note]. Its Writer is the note's id.
const noteNumber = 0

// A Batch is what a [Writer] sends. One with no rows says that the writer is alive.
type Batch struct {
	Writer, Number int64
	Rows           []Row
	IsLast         bool // the writer signs off, with no rows left
}

// A Writer adds rows to a log in batches, and maintains it. As a [Reader] it
// first writes what it holds, so a process always sees its own rows.
type Writer struct {
	log    Log
	now    func() time.Time
	limits Limits
	queue  queue

	spool       Spool    // nil if the history is in the store
	notes       sync.Map // by key, those that this process has spooled and not written
	gapKey      string   // of this writer's gap in the spool
	gapSpooled  time.Time
	started     time.Time
	hasSignedOn atomic.Bool

	turn     chan struct{} // guards batch and lastSent
	batch    Batch         // has rows until the log has taken them
	lastSent time.Time

	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewWriter starts a writer, which the caller must close before the log.
func NewWriter(log Log, limits Limits, now func() time.Time) *Writer {
	return NewSpoolingWriter(log, nil, limits, now)
}

// NewSpoolingWriter is [NewWriter] for a history that is kept apart from the store.
func NewSpoolingWriter(log Log, spool Spool, limits Limits, now func() time.Time) *Writer {
	ctx, stop := context.WithCancel(context.Background())
	w := &Writer{log: log, spool: spool, started: now(), now: now, limits: limits, turn: make(chan struct{}, 1), stop: stop}
	w.batch.Writer = rand.Int64() //nolint:gosec // it only tells processes apart
	w.gapKey = "gap-" + strconv.FormatInt(w.batch.Writer, 10)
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
	spooling := trouble{what: "given what waits in the store"}
	_ = w.flush(ctx, stepTimeout) // from here on, the log would notice a crash
	for {
		select {
		case <-ctx.Done():
			return
		case <-flushes.C:
			flushErr := w.flush(ctx, stepTimeout)
			writing.note(ctx, flushErr)
			spooling.note(ctx, w.tendSpool(ctx, flushErr))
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

// flush sends what is queued, or else now and then a sign of life.
func (w *Writer) flush(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !w.hasSignedOn.Load() {
		w.batch.Number++
		if err := w.deliver(ctx); err != nil {
			return err
		}
	}
	if err := w.sendNotes(ctx); err != nil {
		return err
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
	if time.Since(w.lastSent) < reportEvery {
		return nil
	}
	return w.deliver(ctx)
}

// send keeps a batch that fails as it is, since the log may have taken it all the same.
func (w *Writer) send(ctx context.Context) error {
	if len(w.batch.Rows) == 0 {
		return nil
	}
	return w.deliver(ctx)
}

func (w *Writer) deliver(ctx context.Context) error {
	if err := w.log.Deliver(ctx, w.batch); err != nil {
		return err
	}
	w.batch.Rows = nil
	w.lastSent = time.Now()
	w.hasSignedOn.Store(true)
	return nil
}

// Close writes what is queued and signs off. If rows are left, it leaves their gap
// in the spool. Without one, the log takes the missing sign-off for a gap.
func (w *Writer) Close() {
	w.stop()
	w.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	err := w.flush(ctx, flushTimeout)
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	gap := w.queue.asGap(w.batch.Rows)
	if gap.Lost == 0 {
		_ = w.log.Deliver(ctx, Batch{Writer: w.batch.Writer, IsLast: true}) // at worst, a gap too many
		return
	}
	if w.spool != nil {
		err = errors.Join(err, w.spoolGap(context.Background(), gap, w.batch.Writer))
	}
	slog.Error("the last rows of the history are lost", "rows", gap.Lost, "error", err)
}

// catchUp leaves a failure to the next flush, since a full disk can still be read.
func (w *Writer) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	if w.flush(ctx, flushTimeout) == nil && w.spool != nil {
		_ = w.drain(ctx)
	}
}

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
