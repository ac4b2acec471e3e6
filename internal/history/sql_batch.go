package history

import (
	"context"
	"time"
)

// crashedAfter is how long a writer must have been silent, without signing off, to count as crashed.
const crashedAfter = 30 * time.Second

// Deliver notes the writer's last batch. That shows a repeated one for what it
// is and, if the writer never signs off, when it crashed.
func (l *sqlLog) Deliver(ctx context.Context, batch Batch) error {
	data := Encode(batch.Rows)
	return l.db.Write(ctx, func(conn Conn) error {
		if len(batch.Rows) == 0 {
			return conn.Exec(`DELETE FROM history_writers WHERE id = $1`, batch.Writer)
		}
		s := &session{Conn: conn}
		changed, err := s.column(`INSERT INTO history_writers VALUES ($1, $2, $3)
			ON CONFLICT (id) DO UPDATE SET batch = excluded.batch, seen = excluded.seen
			WHERE history_writers.batch < excluded.batch RETURNING id`, batch.Writer, batch.Number, time.Now().UnixNano())
		if err != nil || len(changed) == 0 {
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

// recordCrashes adds a gap for the last moments of each writer that crashed.
func (s *session) recordCrashes() error {
	times, err := s.column(`DELETE FROM history_writers WHERE seen < $1 RETURNING seen`, crashedBefore())
	if err != nil || len(times) == 0 {
		return err
	}
	gaps := make([]Row, len(times))
	for i, seen := range times {
		from := time.Unix(0, seen).UTC()
		gaps[i] = Gap{From: from, To: from.Add(signOffAfter)}.row()
	}
	return s.Exec(AppendSQL, Encode(gaps))
}
