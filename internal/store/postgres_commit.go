package store

import (
	"crypto/sha256"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"toolgate.example/toolgate/internal/history"
)

// A commit is one round trip: it locks the keys that were read or written,
// requires that those read are unchanged, and writes. The locks are advisory,
// since an absent key has no row to lock. All take them in one order, so none deadlock.
const (
	lockSQL = `SELECT CASE WHEN exclusive THEN pg_advisory_xact_lock(store, id) ELSE pg_advisory_xact_lock_shared(store, id) END
		FROM unnest($1::int[], $2::boolean[]) AS locks (id, exclusive), (SELECT 'toolgate_entries'::regclass::oid::int) AS own (store)`
	requireSQL = `SELECT toolgate_require(bool_and(digest IS NOT DISTINCT FROM
		(SELECT sha256(value) FROM toolgate_entries WHERE ` + isWanted + ` AND ` + isLive + `)))
		FROM unnest($1::bytea[], $2::bytea[]) AS reads (wanted, digest)`
	deleteSQL = `DELETE FROM toolgate_entries USING (VALUES ($1::bytea)) AS keys (wanted) WHERE ` + isWanted
)

const (
	// wholeStore is the first lock of every commit.
	wholeStore = -1
	// maxLocks is PostgreSQL's usual allowance for a transaction. A commit that would need more locks the whole store.
	maxLocks = 60
)

// commit applies writes and rows if all that the session read still holds, and says whether it did.
func (s *postgresSession) commit(writes map[string]entry, rows []history.Row) (held bool, err error) {
	isReadOnly := len(writes) == 0 && len(rows) == 0
	if isReadOnly && s.trips <= 1 {
		return true, s.failure // one round trip reads one moment
	}
	s.begin() // the header is among the reads of every commit
	if s.failure != nil {
		return false, s.failure
	}
	var batch pgx.Batch
	if !isReadOnly {
		s.queueLocks(&batch, writes)
	}
	s.queueRequirement(&batch)
	queueWrites(&batch, writes)
	if len(rows) > 0 {
		batch.Queue(history.AppendSQL, history.Encode(rows))
	}
	// A batch is one transaction. It is never sent again, since only its answer may be lost.
	err = s.store.pool.SendBatch(s.ctx, &batch).Close()
	if sqlState(err) == serializationFailure {
		return false, nil
	}
	return err == nil, s.store.explain(s.ctx, err)
}

func lockOf(key string) int32 { return int32(crc32.ChecksumIEEE([]byte(key)) >> 1) }

func (s *postgresSession) queueLocks(batch *pgx.Batch, writes map[string]entry) {
	isExclusive := map[int32]bool{wholeStore: false}
	for key := range s.reads {
		isExclusive[lockOf(key)] = false
	}
	for key := range writes {
		isExclusive[lockOf(key)] = true
	}
	if len(isExclusive) > maxLocks {
		isExclusive = map[int32]bool{wholeStore: true}
	}
	ids := slices.Sorted(maps.Keys(isExclusive))
	modes := make([]bool, len(ids))
	for i, id := range ids {
		modes[i] = isExclusive[id]
	}
	batch.Queue(lockSQL, ids, modes)
}

// queueRequirement is a statement of its own, so that it sees all that was committed before the locks were granted.
func (s *postgresSession) queueRequirement(batch *pgx.Batch) {
	var keys, digests [][]byte
	for key, value := range s.reads {
		var digest []byte
		if value != nil {
			sum := sha256.Sum256(value)
			digest = sum[:]
		}
		keys = append(keys, []byte(key))
		digests = append(digests, digest)
	}
	batch.Queue(requireSQL, keys, digests)
}

func queueWrites(batch *pgx.Batch, writes map[string]entry) {
	var rows postgresRows
	for key, e := range writes {
		switch {
		case key == headerRow: // no entry has this key, so there is none to delete
		case e.value == nil:
			batch.Queue(deleteSQL, []byte(key))
		default:
			rows.add(key, e)
		}
	}
	if len(rows.keys) > 0 {
		batch.Queue(putSQL, rows.keys, rows.values, rows.expiries)
	}
}
