package store

import (
	"context"

	"toolgate.example/toolgate/internal/history"
)

// History returns the history that lives in s, or nil if its kind has none.
func History(s Store) history.Log {
	if keeper, ok := s.(interface{ History() history.Log }); ok {
		return keeper.History()
	}
	return nil
}

// RecordingTo returns s, except that the rows of its transactions go to add, once they have committed.
func RecordingTo(s Store, add func(history.Row)) Store {
	return diverting{Store: s, add: add}
}

type diverting struct {
	Store
	add func(history.Row)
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
		d.add(row)
	}
	return nil
}

type divertingTx struct {
	Tx
	rows []history.Row
}

func (t *divertingTx) Record(row history.Row) { t.rows = append(t.rows, row) }
