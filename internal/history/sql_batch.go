package history

import (
	"context"
	"time"
)

// crashedAfter is how long a writer must have been silent, without signing off, to count as crashed.
const crashedAfter = 30 * time.Second

// notesKnownFor is how long a note that comes again is known for a repeat.
const notesKnownFor = 30 * day

// Deliver notes the writer's last batch. That shows a repeated one for what it
// is and, if the writer never signs off, when it crashed.
func (l *sqlLog) Deliver(ctx context.Context, batch Batch) error {
	data := Encode(batch.Rows)
	seen := time.Now()
	if batch.Number == noteNumber {
		seen = seen.Add(notesKnownFor)
	}
	return l.db.Write(ctx, func(conn Conn) error {
		if batch.IsLast {
			return conn.Exec(`DELETE FROM history_writers WHERE id = $1`, batch.Writer)
		}
		s := &session{Conn: conn}
		changed, err := s.column(`INSERT INTO history_writers VALUES ($1, $2, $3)
			ON CONFLICT (id) DO UPDATE SET batch = excluded.batch, seen = excluded.seen
			WHERE history_writers.batch < excluded.batch RETURNING id`, batch.Writer, batch.Number, seen.UnixNano())
		if err != nil || len(changed) == 0 || len(batch.Rows) == 0 {
			return err
		}
		return conn.Exec(AppendSQL, data)
	})
}

func crashedBefore() int64 { return time.Now().Add(-crashedAfter).UnixNano() }

func (s *session) hasCrashes() (bool, error) {
	ids, err := s.column(`SELECT id FROM history_writers WHERE seen < $1`, crashedBefore())
	return len(ids) > 0, err
}

// recordCrashes adds a gap for each writer that went silent. It may have gone on for long, cut off from the log.
func (s *session) recordCrashes() error {
	if err := s.Exec(`DELETE FROM history_writers WHERE seen < $1 AND batch = $2`, crashedBefore(), int64(noteNumber)); err != nil {
		return err
	}
	times, err := s.column(`DELETE FROM history_writers WHERE seen < $1 RETURNING seen`, crashedBefore())
	if err != nil || len(times) == 0 {
		return err
	}
	gaps := make([]Row, len(times))
	for i, seen := range times {
		from := time.Unix(0, seen).UTC()
		gaps[i] = Gap{From: from, To: time.Now().UTC()}.row()
	}
	return s.Exec(AppendSQL, Encode(gaps))
}
