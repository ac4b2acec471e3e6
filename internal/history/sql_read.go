package history

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	// maxBlocksRead bounds the search for one page, where a guard hides what the index finds.
	maxBlocksRead = 4096
	keysAtOnce    = 16
	sampledBlocks = 256
	// keySlack is the most that a block's key can lie past the end of its step.
	keySlack = int64(time.Second)
)

func (l *sqlLog) Page(ctx context.Context, filter Filter) (Page, error) {
	if _, err := newPager(filter); err != nil {
		return Page{}, err
	}
	var page Page
	err := l.read(ctx, func(s *session) (err error) {
		page, err = s.page(filter)
		return err
	})
	return page, err
}

func (s *session) page(filter Filter) (Page, error) {
	p, err := newPager(filter)
	if err != nil {
		return Page{}, err
	}
	if err := s.unsealed(p.add); err != nil {
		return Page{}, err
	}
	// No block spans two steps, so those of later steps hold only later rows.
	below := startOf(p.before.nanos, shortStep) + int64(shortStep) + keySlack
	terms := filter.terms()
	if err := s.putRarestFirst(terms, below); err != nil {
		return Page{}, err
	}
	query := blocksQuery(terms)
	for read := 0; ; read += keysAtOnce {
		keys, err := s.column(query, below, p.since, p.before.nanos)
		if err != nil {
			return Page{}, err
		}
		for _, key := range keys {
			if p.isFullAfter(key) {
				return p.page(), nil
			}
			if read >= maxBlocksRead && key+1 < p.before.nanos {
				return p.pageAfter(key), nil
			}
			rows, err := s.block(key)
			if err != nil {
				return Page{}, err
			}
			p.add(rows)
			below = key
		}
		if len(keys) < keysAtOnce {
			return p.page(), nil
		}
	}
}

// putRarestFirst chooses the term that a search walks along: the one whose next sampledBlocks reach back furthest.
func (s *session) putRarestFirst(terms []term, below int64) error {
	if len(terms) < 2 {
		return nil
	}
	const query = `SELECT block FROM history_terms WHERE term = $1 AND block < $2 ORDER BY block DESC LIMIT 1 OFFSET $3`
	furthest := below
	for i := range terms {
		keys, err := s.column(query, terms[i], below, int64(sampledBlocks))
		if err != nil {
			return err
		}
		if len(keys) == 0 {
			terms[0], terms[i] = terms[i], terms[0]
			return nil
		}
		if keys[0] < furthest {
			furthest = keys[0]
			terms[0], terms[i] = terms[i], terms[0]
		}
	}
	return nil
}

// blocksQuery selects the keys of the next blocks that have all the terms:
// below $1, from $2 on, and with a row no later than $3.
func blocksQuery(terms []term) string {
	if len(terms) == 0 {
		return fmt.Sprintf(`SELECT newest FROM history_blocks WHERE newest < $1 AND newest >= $2 AND oldest <= $3
			ORDER BY newest DESC LIMIT %d`, keysAtOnce)
	}
	// Subqueries rather than joins leave the planner no way but along the first term's index.
	var query strings.Builder
	fmt.Fprintf(&query, `SELECT block FROM history_terms t WHERE term = %d AND block < $1 AND block >= $2`, terms[0])
	for _, other := range terms[1:] {
		fmt.Fprintf(&query, ` AND (SELECT 1 FROM history_terms WHERE term = %d AND block = t.block) = 1`, other)
	}
	fmt.Fprintf(&query, ` AND (SELECT oldest FROM history_blocks WHERE newest = t.block) <= $3 ORDER BY block DESC LIMIT %d`, keysAtOnce)
	return query.String()
}

func (l *sqlLog) Story(ctx context.Context, id string, maySee Guard) ([]Row, error) {
	var rows []Row
	err := l.read(ctx, func(s *session) (err error) {
		finder := &finder{session: s, isRead: map[int64]bool{}}
		err = s.unsealed(func(rows []Row) { finder.unread = append(finder.unread, rows...) })
		if err != nil {
			return err
		}
		rows, err = story(id, maySee, finder.find)
		return err
	})
	return rows, err
}

// A finder reads the blocks of a story, each of them once.
type finder struct {
	*session
	unread []Row
	isRead map[int64]bool
}

func (f *finder) find(ids []string) ([]Row, error) {
	terms := make([]term, len(ids))
	for i, id := range ids {
		terms[i] = idTerm(id)
	}
	query := `SELECT DISTINCT block FROM history_terms WHERE term IN (` + strings.Trim(jsonArray(terms), "[]") + `)`
	keys, err := f.column(query)
	if err != nil {
		return nil, err
	}
	found := f.unread
	f.unread = nil
	for _, key := range keys {
		if f.isRead[key] {
			continue
		}
		f.isRead[key] = true
		rows, err := f.block(key)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return found, nil
}

func (l *sqlLog) Overview(ctx context.Context, period Period) (Overview, error) {
	if _, err := newSummary(period, time.Time{}); err != nil {
		return Overview{}, err
	}
	var overview Overview
	err := l.read(ctx, func(s *session) (err error) {
		overview, err = s.overview(period)
		return err
	})
	return overview, err
}

func (s *session) overview(period Period) (Overview, error) {
	sum, err := newSummary(period, time.Unix(0, s.shortSince))
	if err != nil {
		return Overview{}, err
	}
	if err := s.unsealed(sum.addRows); err != nil {
		return Overview{}, err
	}
	args := []any{int64(sum.overview.Step), nanos(sum.overview.Since), nanos(sum.overview.Until)}
	err = s.Query(`SELECT start, data FROM history_counts WHERE step = $1 AND start >= $2 AND start < $3`, args, func(scan Scan) error {
		var start int64
		var data []byte
		if err := scan(&start, &data); err != nil {
			return err
		}
		counted := tally{}
		if err := counted.addEncoded(data); err != nil {
			return err
		}
		sum.add(time.Unix(0, start), counted)
		return nil
	})
	return sum.finish(), err
}
