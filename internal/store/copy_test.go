package store

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/testutil/postgrestest"
	"toolgate.example/toolgate/internal/testutil/valkeytest"
)

// emptyPlaces make the address of a place for each kind of store.
var emptyPlaces = map[string]func(testing.TB) string{
	"file":     tempFile,
	"postgres": postgrestest.URL,
	"valkey":   func(t testing.TB) string { return valkeytest.Start(t).URL },
}

const sampleRows = 1200 // more than a page

// fillSample writes entries of every sort, and returns those that are live.
func fillSample(t *testing.T, s Store) map[string]entry {
	soon := time.Now().Add(time.Hour).Truncate(time.Millisecond)
	live := map[string]entry{
		"i/\x00\xff*":               {[]byte("\x00\xff"), soon},
		strings.Repeat("k", maxKey): {bytes.Repeat([]byte("v"), copyBatchBytes), forever},
	}
	for i := range 2 * copyBatchEntries {
		live[fmt.Sprint("a/", i)] = entry{fmt.Append(nil, i), soon.Add(time.Duration(i) * time.Second)}
	}
	update(t, s, func(tx Tx) {
		for key, e := range live {
			tx.Put(key, e.value, e.expires)
		}
		tx.Put("i/expired", []byte("value"), tx.Now().Add(-time.Hour))
		for i := range sampleRows {
			tx.Record(history.Row{Time: tx.Now(), ID: fmt.Sprint("row-", i), Caller: "ann", Item: []byte("{}")})
		}
	})
	return live
}

func entriesAt(t *testing.T, address string) map[string]entry {
	o, err := openOriginal(t.Context(), address)
	succeeds(t, err)
	found := map[string]entry{}
	succeeds(t, o.eachBatch(func(batch map[string]entry) error { maps.Copy(found, batch); return nil }))
	succeeds(t, o.close())
	return found
}

func expectCopy(t *testing.T, address, id string, want map[string]entry, rows int) {
	t.Helper()
	isSame := func(a, b entry) bool { return bytes.Equal(a.value, b.value) && a.expires.Equal(b.expires) }
	if got := entriesAt(t, address); !maps.EqualFunc(got, want, isSame) {
		t.Errorf("the %d entries differ from the source's %d", len(got), len(want))
	}
	s := open(t, address)
	if got := view(t, s, Tx.StoreID); got != id {
		t.Errorf("the id is %s, want %s", got, id)
	}
	expect(t, s, "a/7", "7")
	expectRange(t, s, map[string]string{"i/\x00\xff*": "\x00\xff"}, "", "z", 9)
	if History(s) == nil {
		return
	}
	n, err := history.Copy(t.Context(), History(s), &history.Memory{})
	story, storyErr := History(s).Story(t.Context(), "row-7", nil)
	succeeds(t, errors.Join(err, storyErr))
	if n != rows || len(story) != min(rows, 1) {
		t.Errorf("got %d rows and a story of %d, want %d rows", n, len(story), rows)
	}
}

func TestACopyBetweenAnyTwoKinds(t *testing.T) {
	for fromKind, source := range emptyPlaces {
		t.Run("from "+fromKind, func(t *testing.T) {
			t.Parallel()
			from := source(t)
			s := open(t, from)
			want := fillSample(t, s)
			id := view(t, s, Tx.StoreID)
			succeeds(t, s.Close())
			for toKind, target := range emptyPlaces {
				t.Run("to "+toKind, func(t *testing.T) {
					to := target(t)
					report := Copied{Entries: len(want), IsHistoryLeft: fromKind != "valkey" && toKind == "valkey"}
					if fromKind != "valkey" && toKind != "valkey" {
						report.HistoryRows = sampleRows
					}
					copied, err := Copy(t.Context(), from, to, "")
					succeeds(t, err)
					if copied != report {
						t.Errorf("it reports %+v, want %+v", copied, report)
					}
					_, err = Copy(t.Context(), from, to, "")
					fails(t, err, "already, and is left as it is")
					expectCopy(t, to, id, want, report.HistoryRows)
				})
			}
		})
	}
}

func TestACopyTakesAHistoryThatIsKeptApart(t *testing.T) {
	from := valkeytest.Start(t).URL
	apart := tempFile(t)
	s := open(t, from)
	want := fillSample(t, s)
	fillSample(t, open(t, apart))
	to := postgrestest.URL(t)
	_, err := Copy(t.Context(), from, to, from)
	fails(t, err, "holds none")
	_, err = Copy(t.Context(), from, to, apart)
	succeeds(t, err)
	expectCopy(t, to, view(t, s, Tx.StoreID), want, sampleRows)

	postgrestest.Exec(t, to, "DROP TABLE toolgate_entries")
	_, err = Copy(t.Context(), from, to, apart)
	fails(t, err, "holds a history already")
}

func TestACopyCreatesNoSource(t *testing.T) {
	for _, place := range emptyPlaces {
		from := place(t)
		to := tempFile(t)
		for range 2 {
			_, err := Copy(t.Context(), from, to, "")
			fails(t, err, "no store there")
		}
		if _, err := os.Stat(to); err == nil {
			t.Error("the target was created")
		}
	}
}

func TestACopyThatIsCutShortLeavesNoStore(t *testing.T) {
	broken := func(visit func(string, entry) error) error {
		for i := range 2 * copyBatchEntries {
			if err := visit(fmt.Sprint("a/", i), entry{value: []byte("value")}); err != nil {
				return err
			}
		}
		return errors.New("on purpose")
	}
	o := &original{id: "ID", entries: broken}
	file := tempFile(t)
	database := postgrestest.URL(t)
	valkey := valkeytest.Start(t).URL
	fails(t, copyToFile(t.Context(), o, file), "the source failed: on purpose")
	fails(t, copyToPostgres(t.Context(), o, database), "on purpose")
	fails(t, copyToValkey(t.Context(), o, valkey), "on purpose")
	for _, address := range []string{file, file + draftSuffix, database} {
		_, err := openOriginal(t.Context(), address)
		fails(t, err, "no store there")
	}
	_, err := Open(t.Context(), valkey, time.Now)
	fails(t, err, "was cut short")
	fails(t, copyToValkey(t.Context(), o, valkey), "flush it")
}
