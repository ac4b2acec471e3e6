package store

import (
	"context"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

const (
	notePrefix  = Ordered + "history/"
	noteEnd     = Ordered + "history0"
	notesAtOnce = 64
)

// History returns the history that lives in s, or nil if its kind has none.
func History(s Store) history.Log {
	if keeper, ok := s.(interface{ History() history.Log }); ok {
		return keeper.History()
	}
	return nil
}

// RecordingTo returns s, except that the rows of its transactions go to a writer, once they
// have committed. A person's action also goes to the [Spool] of s, in the transaction itself.
func RecordingTo(s Store, writer *history.Writer) Store {
	return diverting{Store: s, writer: writer}
}

type diverting struct {
	Store
	writer *history.Writer
}

func (d diverting) Update(ctx context.Context, scope string, change func(Tx) error) error {
	var last divertingTx
	err := d.Store.Update(ctx, scope, func(tx Tx) error {
		last = divertingTx{Tx: tx}
		return change(&last)
	})
	if err != nil {
		return err
	}
	for _, row := range last.rows {
		d.writer.Add(row)
	}
	for _, note := range last.notes {
		d.writer.AddNote(note)
	}
	return nil
}

type divertingTx struct {
	Tx
	rows  []history.Row
	notes []history.Note
}

func (t *divertingTx) Record(row history.Row) {
	if row.Stage != decision.StageAdmin {
		t.rows = append(t.rows, row)
		return
	}
	note := history.NewNote(row)
	putNote(t.Tx, note)
	t.notes = append(t.notes, note)
}

func putNote(tx Tx, note history.Note) { tx.Put(notePrefix+note.Key, note.Value, time.Time{}) }

// Spool returns the part of s that holds rows until a history elsewhere has them.
func Spool(s Store) history.Spool { return spool{s} }

type spool struct{ store Store }

func (s spool) Put(ctx context.Context, note history.Note) error {
	return s.store.Update(ctx, notePrefix, func(tx Tx) error {
		putNote(tx, note)
		return nil
	})
}

func (s spool) First(ctx context.Context) ([]history.Note, error) {
	var notes []history.Note
	err := s.store.View(ctx, func(tx Tx) error {
		notes = nil
		for _, item := range tx.List(notePrefix, noteEnd, notesAtOnce) {
			notes = append(notes, history.Note{Key: strings.TrimPrefix(item.Key, notePrefix), Value: item.Value})
		}
		return nil
	})
	return notes, err
}

func (s spool) Delete(ctx context.Context, key string) error {
	return s.store.Update(ctx, notePrefix, func(tx Tx) error {
		tx.Delete(notePrefix + key)
		return nil
	})
}
