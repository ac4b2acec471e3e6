package ledger

import (
	"bytes"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/store"
)

func TestAMarkIsWrittenOnlyWhenItWouldFallShort(t *testing.T) {
	now := time.Now()
	l := New(store.Memory(func() time.Time { return now }))
	defer l.Close()
	remember := func(duration time.Duration) (stored []byte) {
		if _, err := l.Remember(t.Context(), &Reading{Caller: "ann", Remember: duration}); err != nil {
			t.Fatal(err)
		}
		_ = l.view(t.Context(), func(tx *txn) error {
			stored = tx.Get(markKey("ann"))
			return nil
		})
		return stored
	}
	first := remember(time.Hour)
	now = now.Add(maxLead / 4)
	if !bytes.Equal(remember(time.Hour), first) {
		t.Error("a mark that covers the call was written again")
	}
	now = now.Add(time.Minute)
	remember(time.Minute)

	for _, step := range []struct {
		later, remember time.Duration
		isRecalled      bool
	}{
		{30 * time.Minute, time.Minute, true}, // the shorter mark has not cut the first one
		{time.Hour, time.Hour, false},
		{0, 2 * time.Hour, true},
	} {
		now = now.Add(step.later)
		read, err := l.Recall(t.Context(), "ann", step.remember)
		if err != nil || (read != nil) != step.isRecalled {
			t.Errorf("%+v: got %v, %v", step, read, err)
		}
	}
}
