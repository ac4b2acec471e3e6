package history

import (
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
)

const (
	blockRows  = 256
	blockBytes = 256 << 10
	// One step of sealing takes about this much, so that it holds SQLite's lock only briefly.
	sealRows  = 4 * blockRows
	sealBytes = 4 * blockBytes
	// termSize is about what an entry of the index takes on disk.
	termSize = 24
)

// An intake is the oldest part of the inbox.
type intake struct {
	ids   []int64
	rows  []Row
	bytes int64
}

func (in *intake) isFull() bool { return len(in.rows) >= sealRows || in.bytes >= sealBytes }

func (s *session) intake() (*intake, error) {
	in := &intake{rows: make([]Row, 0, sealRows)}
	err := s.inbox(func(id int64, rows []Row) bool {
		in.ids = append(in.ids, id)
		in.rows = append(in.rows, rows...)
		for i := range rows {
			in.bytes += int64(len(rows[i].Item))
		}
		return !in.isFull()
	})
	return in, err
}

// seal moves the oldest part of the inbox into blocks, and reports whether more may be left.
func (s *session) seal() (bool, error) {
	in, err := s.intake()
	if err != nil || len(in.rows) == 0 {
		return false, err
	}
	if err := s.addBlocks(in.rows); err != nil {
		return false, err
	}
	// The last append is emptied and stays, or SQLite would give its id out again.
	last := len(in.ids) - 1
	if err := s.Exec(`DELETE FROM history_inbox WHERE `+s.dialect.isAmong("id"), jsonArray(in.ids[:last])); err != nil {
		return false, err
	}
	return in.isFull(), s.Exec(`UPDATE history_inbox SET data = $1 WHERE id = $2`, Encode(nil), in.ids[last])
}

// addBlocks stores, indexes and counts rows, and reorders them. Batched rows get blocks of their own, to be pruned first.
func (s *session) addBlocks(rows []Row) error {
	batched := 0
	for i := range rows {
		if rows[i].IsBatched {
			rows[batched], rows[i] = rows[i], rows[batched]
			batched++
		}
	}
	for _, rest := range [][]Row{rows[:batched], rows[batched:]} {
		slices.SortFunc(rest, oldestFirst)
		for len(rest) > 0 {
			length := blockLength(rest)
			if err := s.addBlock(rest[:length]); err != nil {
				return err
			}
			rest = rest[length:]
		}
	}
	for _, step := range steps {
		for start, counted := range tallies(rows, step) {
			if err := s.addTally(step, start, counted); err != nil {
				return err
			}
		}
	}
	return nil
}

// blockLength says how many of the sorted rows make the next block, which lies within one step.
func blockLength(rows []Row) int {
	end := startOf(nanos(rows[0].Time), shortStep) + int64(shortStep)
	size := 0
	for i := range rows {
		if i == blockRows || size >= blockBytes || nanos(rows[i].Time) >= end {
			return i
		}
		size += len(rows[i].Item)
	}
	return len(rows)
}

func (s *session) addBlock(rows []Row) error {
	key, err := s.freeKey(nanos(rows[len(rows)-1].Time))
	if err != nil {
		return err
	}
	var batched int64
	if rows[0].IsBatched {
		batched = 1
	}
	data := s2.Encode(nil, Encode(rows)) //nolint:staticcheck // its successor would be one more dependency
	terms := termsOf(rows)
	size := int64(len(data) + termSize*len(terms))
	s.size += size
	if err := s.Exec(`INSERT INTO history_blocks VALUES ($1, $2, $3, $4, $5)`, key, nanos(rows[0].Time), batched, size, data); err != nil {
		return err
	}
	return s.Exec(s.dialect.addTerms(), jsonArray(terms), key)
}

// freeKey returns the first key from newest on that no block has.
func (s *session) freeKey(newest int64) (int64, error) {
	for key := newest; ; key++ {
		taken, err := s.column(`SELECT newest FROM history_blocks WHERE newest = $1`, key)
		if err != nil || len(taken) == 0 {
			return key, err
		}
	}
}

// addTally stores counts as one more part of their step. It takes in the last
// parts while those are not much larger, so a step has few parts, and a large one is seldom rewritten.
func (s *session) addTally(step time.Duration, start int64, counted tally) error {
	const where = ` FROM history_counts WHERE step = $1 AND start = $2`
	sizes, err := s.column(`SELECT CAST(length(data) AS BIGINT)`+where+` ORDER BY part`, int64(step), start)
	if err != nil {
		return err
	}
	part := int64(len(sizes))
	for size := int64(len(counted.encode())); part > 0 && sizes[part-1] <= 2*size; part-- {
		size += sizes[part-1]
	}
	args := []any{int64(step), start, part}
	err = s.Query(`DELETE`+where+` AND part >= $3 RETURNING data`, args, func(scan Scan) error {
		var data []byte
		if err := scan(&data); err != nil {
			return err
		}
		return counted.addEncoded(data)
	})
	if err != nil {
		return err
	}
	counted.shrink()
	return s.Exec(`INSERT INTO history_counts VALUES ($1, $2, $3, $4)`, int64(step), start, part, counted.encode())
}
