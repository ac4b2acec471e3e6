package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/postgrestest"
	"toolgate.example/toolgate/internal/testutil/valkeytest"
)

var forever time.Time

func open(t testing.TB, address string) Store {
	t.Helper()
	s, err := Open(t.Context(), address, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func tempFile(t testing.TB) string { return filepath.Join(t.TempDir(), "state.db") }

func onEveryStore(t *testing.T, test func(*testing.T, Store)) {
	t.Parallel()
	t.Run("memory", func(t *testing.T) { test(t, Memory(time.Now)) })
	t.Run("file", func(t *testing.T) { test(t, open(t, tempFile(t))) })
	t.Run("postgres", func(t *testing.T) { test(t, open(t, postgrestest.URL(t))) })
	t.Run("valkey", func(t *testing.T) { test(t, open(t, valkeytest.Start(t).URL)) })
}

func update(t testing.TB, s Store, change func(Tx)) {
	t.Helper()
	if err := s.Update(t.Context(), "", func(tx Tx) error { change(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

func view[T any](t testing.TB, s Store, read func(Tx) T) (found T) {
	t.Helper()
	if err := s.View(t.Context(), func(tx Tx) error { found = read(tx); return nil }); err != nil {
		t.Fatal(err)
	}
	return found
}

func put(ctx context.Context, s Store, key, value string) error {
	return s.Update(ctx, key, func(tx Tx) error { tx.Put(key, []byte(value), forever); return nil })
}

func expect(t testing.TB, s Store, key, want string) {
	t.Helper()
	if got := view(t, s, func(tx Tx) []byte { return tx.Get(key) }); string(got) != want || (want == "" && got != nil) {
		t.Errorf("%.40q holds %.40q, want %.40q", key, got, want)
	}
}

func succeeds(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t testing.TB, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got the error %v, want one that says %q", err, cause)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestRandomChangesMatchAMap(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s Store) {
		random := rand.New(rand.NewPCG(1, 2))
		randomKey := func() string {
			parts := []string{"", "a", "b/", "\x00", "\xff", "é"}
			return []string{Ordered, Ordered, "a/", "z/"}[random.IntN(4)] + parts[random.IntN(6)] + parts[random.IntN(6)]
		}
		model := map[string]string{}
		for round := range 200 {
			kept := randomKey()
			gone := randomKey()
			value := fmt.Sprint("\x00\xff", round)
			lifetime := []time.Duration{0, time.Hour, -time.Hour}[random.IntN(3)]
			model[kept] = value
			delete(model, gone)
			if lifetime < 0 {
				delete(model, kept)
			}
			update(t, s, func(tx Tx) {
				expires := forever
				if lifetime != 0 {
					expires = tx.Now().Add(lifetime)
				}
				tx.Put(kept, []byte(value), expires)
				tx.Delete(gone)
				if string(tx.Get(kept)) != model[kept] || tx.Get(gone) != nil {
					t.Errorf("round %d does not see its own writes", round)
				}
			})
			from := randomKey()
			to := randomKey()
			limit := random.IntN(12)
			expect(t, s, from, model[from])
			expectRange(t, s, model, from, to, limit)
		}
	})
}

func expectRange(t *testing.T, s Store, model map[string]string, from, to string, limit int) {
	t.Helper()
	var want []Item
	for _, key := range slices.Sorted(maps.Keys(model)) {
		if strings.HasPrefix(key, Ordered) && from <= key && key < to && len(want) < limit {
			want = append(want, Item{key, []byte(model[key])})
		}
	}
	got := view(t, s, func(tx Tx) []Item { return tx.List(from, to, limit) })
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Fatalf("List(%q, %q, %d) = %q, want %q", from, to, limit, got, want)
	}
	if n := view(t, s, func(tx Tx) int { return tx.Count(from, to, limit) }); n < len(want) || n > limit {
		t.Fatalf("Count(%q, %q, %d) = %d, want at least %d", from, to, limit, n, len(want))
	}
}

//nolint:unparam // each change has the type that Update takes
func TestAChangeThatFailsLeavesNothing(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s Store) {
		for cause, fail := range map[string]func(Tx) error{
			"its own":        func(Tx) error { return errors.New("its own") },
			"panicked":       func(Tx) error { panic("on purpose") },
			"no empty value": func(tx Tx) error { tx.Put("other", nil, forever); return nil },
			"keys of 1 to":   func(tx Tx) error { tx.Put(strings.Repeat("k", maxKey+1), []byte("v"), forever); return nil },
		} {
			fails(t, s.Update(t.Context(), "", func(tx Tx) error {
				tx.Put("key", []byte("value"), forever)
				return fail(tx)
			}), cause)
			expect(t, s, "key", "")
		}
	})
}

func TestValuesAreCopied(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s Store) {
		key := strings.Repeat("k", maxKey)
		want := strings.Repeat("v", 2<<20)
		update(t, s, func(tx Tx) {
			value := []byte(want)
			tx.Put(key, value, tx.Now().AddDate(290, 0, 0))
			clear(value)
			clear(tx.Get(key))
		})
		update(t, s, func(tx Tx) { clear(tx.Get(key)) })
		expect(t, s, key, want)
	})
}

func TestExpiredKeysAreHiddenAndThenSwept(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s Store) {
		const many = 2*sweepStep + 1
		update(t, s, func(tx Tx) {
			for _, key := range []string{"i/x", "i/y"} {
				tx.Put(key, []byte("old"), tx.Now().Add(200*time.Millisecond))
			}
		})
		update(t, s, func(tx Tx) {
			tx.Put("i/x", []byte("new"), forever)
			tx.Put("i/y", []byte("new"), tx.Now().Add(time.Hour))
			for i := range many {
				tx.Put(fmt.Sprint("i/", i), []byte("brief"), tx.Now().Add(200*time.Millisecond))
			}
		})
		eventually(t, "a key expires", func() bool { return view(t, s, func(tx Tx) bool { return tx.Get("i/0") == nil }) })
		expectRange(t, s, map[string]string{"i/x": "new", "i/y": "new"}, "", "z", 2)
		eventually(t, "the sweep is done", func() bool {
			return view(t, s, func(tx Tx) int { return tx.Count("", "z", many) }) == 2
		})
		expectRange(t, s, map[string]string{"i/x": "new", "i/y": "new"}, "", "z", many)
	})
}

func number(tx Tx, key string) int {
	n, _ := strconv.Atoi(string(tx.Get(key)))
	return n
}

// Each worker has a scope of its own, so that only the store keeps them apart.
func TestTransactionsAreSerializable(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s Store) {
		const workers, rounds = 6, 25
		add := func(tx Tx) error {
			tx.Put("a", strconv.AppendInt(nil, int64(number(tx, "a")+1), 10), forever)
			tx.Put("b", strconv.AppendInt(nil, int64(number(tx, "b")+1), 10), forever)
			return nil
		}
		compare := func(tx Tx) error {
			if a, b := number(tx, "a"), number(tx, "b"); a != b {
				return fmt.Errorf("saw a = %d beside b = %d", a, b)
			}
			return nil
		}
		var all sync.WaitGroup
		for worker := range workers {
			all.Go(func() {
				for range rounds {
					scope := strconv.Itoa(worker)
					if err := errors.Join(s.Update(t.Context(), scope, add), s.Update(t.Context(), scope, compare)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		expect(t, s, "a", strconv.Itoa(workers*rounds))
	})
}

func TestNothingIsWrittenByAViewAfterACancelOrAfterClose(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s Store) {
		fails(t, s.View(t.Context(), func(tx Tx) error { tx.Put("key", []byte("value"), forever); return nil }), "panicked")
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		fails(t, put(ctx, s, "key", "value"), "canceled")
		expect(t, s, "key", "")
		succeeds(t, s.Close())
		fails(t, put(t.Context(), s, "key", "value"), "closed")
	})
}

func TestEveryStoreHasItsOwnID(t *testing.T) {
	seen := map[string]bool{"": true}
	onEveryStore(t, func(t *testing.T, s Store) {
		id := view(t, s, Tx.StoreID)
		if seen[id] || id != view(t, s, Tx.StoreID) {
			t.Errorf("the id %q is empty, taken or unsteady", id)
		}
		seen[id] = true
	})
}
