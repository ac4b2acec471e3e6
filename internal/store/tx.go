package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"toolgate.example/toolgate/internal/history"
)

const (
	maxKey     = 16 << 10
	orderedEnd = "i0" // the first string after every Ordered key
)

// A source is what one kind of store gives a transaction to read.
type source interface {
	head() (now time.Time, id string, err error)
	get(key string) ([]byte, error)
	list(from, to string, limit int) ([]Item, error)
	count(from, to string, limit int) (int, error)
}

// An entry with no value is absent.
type entry struct {
	value   []byte
	expires time.Time
}

func (e entry) at(now time.Time) []byte {
	if e.expires.IsZero() || now.Before(e.expires) {
		return bytes.Clone(e.value)
	}
	return nil
}

// A transaction holds its writes back, so one that fails has nothing to undo.
type transaction struct {
	source  source
	writes  map[string]entry
	rows    []history.Row
	failure error
}

// run returns what change wrote, or nothing if it failed.
func run(from source, change func(Tx) error) (map[string]entry, error) {
	writes, _, err := runRecording(from, change)
	return writes, err
}

// runRecording is run for a store that keeps a history.
func runRecording(from source, change func(Tx) error) (map[string]entry, []history.Row, error) {
	t := &transaction{source: from, writes: map[string]entry{}}
	err := recovering(func() error { return change(t) })
	err = cmp.Or(t.failure, err)
	if err != nil {
		return nil, nil, err
	}
	return t.writes, t.rows, nil
}

var errPanicked = errors.New("a transaction panicked: see toolgate's log")

func recovering(work func() error) (err error) {
	defer func() {
		if recover() != nil {
			slog.Error("a transaction panicked", "stack", string(debug.Stack()))
			err = errPanicked
		}
	}()
	return work()
}

func readOnly(read func(Tx) error) func(Tx) error {
	return func(tx Tx) error { return read(viewer{tx}) }
}

type viewer struct{ Tx }

func (viewer) Put(string, []byte, time.Time) { panic("store: Put in a View") }
func (viewer) Delete(string)                 { panic("store: Delete in a View") }
func (viewer) Record(history.Row)            { panic("store: Record in a View") }

func (t *transaction) note(err error) { t.failure = cmp.Or(t.failure, err) }

func (t *transaction) Now() time.Time {
	now, _, err := t.source.head()
	t.note(err)
	return now
}

func (t *transaction) StoreID() string {
	_, id, err := t.source.head()
	t.note(err)
	return id
}

func (t *transaction) Get(key string) []byte {
	if written, ok := t.writes[key]; ok {
		return written.at(t.Now())
	}
	value, err := t.source.get(key)
	t.note(err)
	return value
}

func (t *transaction) Put(key string, value []byte, expires time.Time) {
	if key == "" || len(key) > maxKey || len(value) == 0 {
		t.note(fmt.Errorf("the store takes keys of 1 to %d bytes, and no empty value", maxKey))
	}
	t.writes[key] = entry{bytes.Clone(value), expires}
}

func (t *transaction) Delete(key string) { t.writes[key] = entry{} }

func (t *transaction) Record(row history.Row) { t.rows = append(t.rows, row) }

func (t *transaction) List(from, to string, limit int) []Item {
	from = max(from, Ordered)
	to = min(to, orderedEnd)
	if from >= to || limit <= 0 {
		return nil
	}
	items, err := t.source.list(from, to, limit)
	t.note(err)
	return items
}

func (t *transaction) Count(from, to string, limit int) int {
	from = max(from, Ordered)
	to = min(to, orderedEnd)
	if from >= to || limit <= 0 {
		return 0
	}
	n, err := t.source.count(from, to, limit)
	t.note(err)
	return n
}
