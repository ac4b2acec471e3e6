// Package ledger keeps keys, budgets and approvals. All that one call needs is
// reserved in one transaction, so nothing is spent unless it is let through.
//
// Start at [Ledger.Reserve], which admits a call, and [Ledger.CloseCall], which
// enters how it ended.
//
// The store holds records, as JSON, and slots, each with the id of a record:
//
//	attempt/ID                      a call that was let through under a key, or a pointer to one
//	key/HASH, arguments/HASH        slots: the attempt that has a key, or those arguments, at one address
//	pack-key/…, pack-arguments/…    the same, at any address of the pack
//	approval/ID                     an approval
//	asked/HASH, denied/HASH         slots: a call's approval at one address, and its denial at any
//	post/ID                         the webhook that a pending approval still needs
//	session/HASH                    a person who has signed in to the console
//	budget/HASH                     when the calls of the last period stop counting
//	rounds/HASH                     the questions that a call with no key may still answer
//	cancelled/CALLER                the last calls that a caller has given up
//	undone/ID                       a call that has been given back what it spent
//	untrusted/HASH                  that a caller has read something untrusted, under any pack
//	addresses/GROUP                 where the records are that have no pack-wide slots
//
// Indexes serve lists and limits. A GROUP is one caller and tool in one pack.
//
//	i/open/GROUP/DEADLINE/ID        attempts with no answer
//	i/open-of/CALLER/DEADLINE/ID    the same, across tools
//	i/large-of/CALLER/ID            the sizes of the large ones
//	i/approvals/STATE/TIME/ID       approvals
//	i/pending/GROUP/EXPIRY/ID       the pending ones
//	i/approvals-of/CALLER/ID        the sizes of those that are not spent
//	i/outbox/PACK/DUE/ID            posts
//
// # Keys
//
// A call's address is its host without the port, and its normalised path without
// the query; calls through /v1/calls share one of their own. Another address may
// be another server, so a repeat there is neither sent on nor replayed. Key order,
// spacing, escapes and a number's spelling are no difference in the arguments; on
// a route, another method is. A block of a key with an earlier attempt gives that
// attempt's effect, or unknown if that cannot be told. A late success overrules a
// person's "impossible". Deadlines go by the store's clock.
//
// # Approvals
//
// An approval holds at one address. A denial holds at every address of the pack,
// except one for which a person has approved the call. All that ask about one
// call make one approval, with the shortest expiry and the longest wait.
//
// A cancellation may reach any replica, and counts only for the same caller. With
// no session, it ends that caller's waits with the same request id at the same
// address as approval_required, since two clients may have chosen that id. On
// HTTP+SSE a call does not wait, because the Python client there sends one
// message at a time, and so could not cancel it.
//
// # Budgets
//
// The window slides, and a call may count for up to a sixtieth of the period
// longer. Counts belong to the pack's name, across hosts and paths.
//
// # Proposals
//
// Proposals are identical if caller, host, tool and arguments are; the id and
// the model may differ. Each call of a turn has its own approval and count, and
// one that is dropped with its turn, or whose client leaves, spends nothing. Each
// wait runs from when the response's first call is held. A call that a stream
// repeats spends once, as does one in a stored turn that is fetched again within 30 days.
//
// # Rounds
//
// Each input_required that is seen admits one continuation with the same caller,
// address, tool and arguments. Any other call pays as a new one, whatever it
// claims to continue. Under a key, such a fresh call also voids the question.
package ledger
