// Package store keeps keys and values, and changes them in transactions that
// are durable before they return.
//
// # The files of a store
//
// Each has mode 0600.
//
//   - toolgate.db holds the entries and the history, and shrinks as they are swept.
//   - toolgate.db-wal and toolgate.db-shm hold the latest writes and their index, and go when
//     the last process stops. A log that belongs to another copy of the file is set aside as
//     -wal.stale, with a warning.
//   - toolgate.db-lock is empty. Processes take turns by it.
//   - toolgate.db.format1 is the bbolt file that a migration has replaced.
//
// # Formats and clocks
//
// A store carries a format version and a random id, and later releases open what earlier ones
// wrote. The id tells stores apart: a result whose call was entered in another store is
// refused, and a copy keeps the id so that a call in flight can still be closed.
//
// Deadlines go by the machine's clock in a file, and by the server's in PostgreSQL and Valkey,
// so replicas' clocks need not agree.
//
// # Valkey's settings
//
//   - Without appendonly, a restart forgets calls that ran.
//   - Without "appendfsync always", a power cut forgets the last ones. With
//     no-appendfsync-on-rewrite, it does so during any background save.
//   - Without noeviction, a full server drops keys that are still in force.
//   - In a cluster, a transaction's keys lie in different slots.
package store
