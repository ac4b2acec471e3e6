package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// A Spool holds notes until the history has them. It is the ledger's store,
// where the history is kept apart from that, and all replicas share it.
type Spool interface {
	Put(ctx context.Context, note Note) error
	// First returns some of the oldest notes.
	First(ctx context.Context) ([]Note, error)
	Delete(ctx context.Context, key string) error
}

// A Note is a row in a [Spool].
type Note struct {
	Key   string
	Value []byte
}

type noteValue struct {
	ID int64 `json:"id"`
	// Stopped is the writer whose last rows this gap stands for, so that it needs no other.
	Stopped int64  `json:"stopped,omitempty"`
	Rows    []byte `json:"rows"`
}

// NewNote returns the note of a row.
func NewNote(row Row) Note { return newNote(row, 0) }

func newNote(row Row, stopped int64) Note {
	id := rand.Int64()                                                   //nolint:gosec // it only tells notes apart
	value, _ := json.Marshal(noteValue{id, stopped, Encode([]Row{row})}) //nolint:errchkjson // numbers and bytes always encode
	return Note{Key: fmt.Sprintf("%020d-%d", nanos(row.Time), id), Value: value}
}

// AddNote takes a note that this process has spooled. Another replica may clear
// it from the spool first, and have a history of its own.
func (w *Writer) AddNote(note Note) { w.notes.Store(note.Key, note) }

// sendNotes writes the notes of this process.
func (w *Writer) sendNotes(ctx context.Context) error {
	var err error
	w.notes.Range(func(key, value any) bool {
		note, _ := value.(Note)
		err = w.deliverNote(ctx, note)
		if err == nil {
			w.notes.Delete(key)
		}
		return err == nil
	})
	return err
}

func (w *Writer) deliverNote(ctx context.Context, note Note) error {
	var value noteValue
	err := json.Unmarshal(note.Value, &value)
	rows, rowsErr := decodeRows(value.Rows)
	if errors.Is(rowsErr, ErrNewer) {
		return rowsErr
	}
	if err != nil || rowsErr != nil { // a damaged note must not hold up the rest
		rows = []Row{Gap{From: w.now(), To: w.now(), Lost: 1}.row()}
		value = noteValue{ID: idTerm(note.Key)}
	}
	if err := w.log.Deliver(ctx, Batch{Writer: value.ID, Number: noteNumber, Rows: rows}); err != nil {
		return err
	}
	if value.Stopped == 0 {
		return nil
	}
	return w.log.Deliver(ctx, Batch{Writer: value.Stopped, IsLast: true})
}

// spoolGap leaves a gap in the spool, in place of this writer's earlier one.
func (w *Writer) spoolGap(ctx context.Context, gap Gap, stopped int64) error {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	note := newNote(gap.row(), stopped)
	note.Key = w.gapKey
	return w.spool.Put(ctx, note)
}

// tendSpool is given the outcome of a flush. While the log has never heard of
// this writer, it could not notice a crash, so a gap waits in the spool.
func (w *Writer) tendSpool(ctx context.Context, flushErr error) error {
	if w.spool == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if flushErr == nil {
		return w.drain(ctx)
	}
	if w.hasSignedOn.Load() || w.queue.count() == 0 || time.Since(w.gapSpooled) < time.Minute {
		return nil
	}
	err := w.spoolGap(ctx, Gap{From: w.started, To: w.now()}, 0)
	if err == nil {
		w.gapSpooled = time.Now()
	}
	return err
}

// drain moves the spool's oldest notes to the log, which takes each once, however many replicas bring it.
func (w *Writer) drain(ctx context.Context) error {
	notes, err := w.spool.First(ctx)
	if err != nil {
		return err
	}
	for _, note := range notes {
		if note.Key != w.gapKey { // this writer has lost nothing after all
			err = w.deliverNote(ctx, note)
		}
		if err != nil {
			return err
		}
		if err := w.spool.Delete(ctx, note.Key); err != nil {
			return err
		}
	}
	return nil
}
