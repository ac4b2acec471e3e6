package history

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
)

// A Filler fills a large history in SQLite quickly. It skips the inbox, and
// holds the index back until it can write that in order.
type Filler struct {
	Conn

	log     *sqlLog
	entries []indexEntry
}

type indexEntry struct{ term, block int64 }

func NewFiller(log Log) *Filler {
	tables, _ := log.(*sqlLog)
	return &Filler{log: tables}
}

// Add seals rows in one transaction.
func (f *Filler) Add(ctx context.Context, rows []Row) error {
	for i := range rows {
		rows[i].serial = int64(i)
	}
	return f.log.write(ctx, func(s *session) error {
		f.Conn = s.Conn
		s.Conn = f
		return s.addBlocks(rows)
	})
}

func (f *Filler) Exec(query string, args ...any) error {
	if query != SQLite.addTerms() {
		return f.Conn.Exec(query, args...)
	}
	array, _ := args[0].(string)
	block, _ := args[1].(int64)
	var terms []term
	err := json.Unmarshal([]byte(array), &terms)
	for _, t := range terms {
		f.entries = append(f.entries, indexEntry{t, block})
	}
	return err
}

// Finish writes the index.
func (f *Filler) Finish(ctx context.Context) error {
	slices.SortFunc(f.entries, func(a, b indexEntry) int { return cmp.Or(cmp.Compare(a.term, b.term), cmp.Compare(a.block, b.block)) })
	for step := range slices.Chunk(f.entries, 50_000) {
		object := []byte{'{'}
		for _, e := range step {
			object = strconv.AppendInt(append(object, '"'), e.term, 10)
			object = strconv.AppendInt(append(object, `":`...), e.block, 10)
			object = append(object, ',')
		}
		object[len(object)-1] = '}'
		err := f.log.write(ctx, func(s *session) error {
			return s.Exec(`INSERT OR FAIL INTO history_terms SELECT CAST(key AS INTEGER), value FROM json_each($1)`, string(object))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
