package history

import (
	"cmp"
	"context"
	"errors"
	"time"
)

const (
	// sealAfter is how long a few rows may wait in the inbox for more to fill their block.
	sealAfter     = 10 * time.Minute
	minSealed     = 1 << 10 // bytes, which emptied appends do not reach
	blocksAtOnce  = 8
	talliesAtOnce = 64
)

// Maintain looks before it writes, so an idle history takes no lock. It prunes
// first, and in a transaction of its own, since that is what a full disk needs.
func (l *sqlLog) Maintain(ctx context.Context, now time.Time, limits Limits) (bool, error) {
	u := upkeep{now: now, keep: cmp.Or(limits.Keep, DefaultKeep), max: cmp.Or(limits.Max, DefaultMax)}
	var mustPrune, mustSeal, hasCrashes bool
	err := l.read(ctx, func(s *session) (err error) {
		mustPrune, err = u.mustPrune(s)
		if err != nil {
			return err
		}
		hasCrashes, err = s.hasCrashes()
		if err != nil {
			return err
		}
		mustSeal, err = u.mustSeal(s)
		return err
	})
	if err == nil && mustPrune {
		err = l.write(ctx, u.prune)
	}
	if err == nil && hasCrashes {
		err = l.write(ctx, (*session).recordCrashes)
	}
	hasMore := false
	if err == nil && mustSeal {
		err = l.write(ctx, func(s *session) (err error) {
			hasMore, err = s.seal()
			return err
		})
	}
	return mustPrune || hasMore, err
}

// An upkeep is the limits at one moment.
type upkeep struct {
	now  time.Time
	keep time.Duration
	max  int64
}

// mustSeal goes by sizes first, so that a busy inbox is not decoded twice.
func (u upkeep) mustSeal(s *session) (bool, error) {
	sizes, err := s.column(`SELECT CAST(length(data) AS BIGINT) FROM history_inbox ORDER BY id LIMIT $1`, int64(blockRows))
	var total int64
	for _, size := range sizes {
		total += size
	}
	if err != nil || total >= min(blockBytes/2, max(u.max/8, minSealed)) {
		return true, err
	}
	due := u.now.Add(-min(sealAfter, u.keep))
	isDue := false
	count := 0
	err = s.inbox(func(_ int64, rows []Row) bool {
		count += len(rows)
		isDue = count >= blockRows || (len(rows) > 0 && rows[0].Time.Before(due))
		return !isDue
	})
	return isDue, err
}

func (u upkeep) mustPrune(s *session) (bool, error) {
	keys, err := u.nextBlock(s)
	if err != nil || len(keys) > 0 {
		return true, err
	}
	for _, step := range steps {
		starts, err := u.oldTallies(s, step)
		if err != nil || len(starts) > 0 {
			return true, err
		}
	}
	return false, nil
}

// nextBlock returns the key of the block that is to go next, if one is.
func (u upkeep) nextBlock(s *session) ([]int64, error) {
	keys, err := s.column(`SELECT newest FROM history_blocks WHERE newest < $1 ORDER BY newest LIMIT 1`, nanos(u.now.Add(-u.keep)))
	if err != nil || len(keys) > 0 || s.size <= u.max {
		return keys, err
	}
	keys, err = s.column(`SELECT newest FROM history_blocks WHERE batched = 1 ORDER BY newest LIMIT 1`)
	if err != nil || len(keys) > 0 {
		return keys, err
	}
	return s.column(`SELECT newest FROM history_blocks ORDER BY newest LIMIT 1`)
}

// oldTallies returns the starts of the first steps whose counts are to go.
func (u upkeep) oldTallies(s *session, step time.Duration) ([]int64, error) {
	keep := u.keep
	if step == shortStep {
		keep = min(keep, shortStepsKept)
	}
	return s.column(`SELECT start FROM history_counts WHERE step = $1 AND start < $2 ORDER BY start LIMIT $3`,
		int64(step), nanos(u.now.Add(-keep).Add(-step)), int64(talliesAtOnce))
}

func (u upkeep) prune(s *session) error {
	for range blocksAtOnce {
		keys, err := u.nextBlock(s)
		if err != nil {
			return err
		}
		if len(keys) == 0 {
			break
		}
		if err := s.removeBlock(keys[0]); err != nil {
			return err
		}
	}
	for _, step := range steps {
		if err := u.pruneTallies(s, step); err != nil {
			return err
		}
	}
	return nil
}

func (u upkeep) pruneTallies(s *session, step time.Duration) error {
	starts, err := u.oldTallies(s, step)
	if err != nil || len(starts) == 0 {
		return err
	}
	last := starts[len(starts)-1]
	if step == shortStep {
		s.shortSince = max(s.shortSince, last+int64(step))
	}
	return s.Exec(`DELETE FROM history_counts WHERE step = $1 AND start <= $2`, int64(step), last)
}

// removeBlock removes a damaged block too. Its entries in the index then stay, and lead nowhere.
func (s *session) removeBlock(key int64) error {
	rows, err := s.block(key)
	if err != nil && !errors.Is(err, errDamaged) {
		return err
	}
	if err := s.Exec(`DELETE FROM history_terms WHERE `+s.dialect.isAmong("term")+` AND block = $2`, jsonArray(termsOf(rows)), key); err != nil {
		return err
	}
	sizes, err := s.column(`DELETE FROM history_blocks WHERE newest = $1 RETURNING size`, key)
	for _, size := range sizes {
		s.size -= size
	}
	return err
}
