// Package history keeps who did what, and why: decisions about calls, refusals
// and people's actions. [Writer] takes rows in batches, and [SQL] stores them.
//
// # What the ledger writes
//
// These rows are written in the transaction that changes the ledger, so a crash keeps both or
// neither:
//
//   - The decision on a call or a proposed call that keeps state. Where a person was asked it
//     has the arguments, redacted. Those over 4 KiB are only in the first request and the
//     answers.
//   - For a call that waits and then gets its answer, two rows, where the log has only the
//     second. They share a decision id, to which an allow from /v1/calls adds a suffix.
//   - The decision on the result of a call under a key, with the effect and without the result.
//   - A call_cancelled, if the client leaves before an allowed call is passed on.
//   - A person's action, with the reason. That of a resolution has no arguments.
//
// Each proposed call that keeps state is a row of its own. The turn's other calls follow as one
// batched row, with only their own findings and the verdict that these give.
//
// # Counts
//
// The overview counts each call once, and a refusal or a hold against the call that caused it.
// A call that waits counts as pending whatever the answer, and a repeat is a new call. Counts
// are kept apart from rows, and do not add to the size that [Limits] bounds.
package history
