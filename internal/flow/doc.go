// Package flow tells where a value came from: whether a conversation's
// trusted parts vouch for it, and which untrusted part first showed it.
//
// # Comparison
//
// A scheme other than http, https or mailto must be in the source too. A URL
// with a user, or with a dotless host other than localhost, matches only a source
// with http:// or https://. A look-alike letter is another letter. JSON is read
// without its escapes, also inside a string. In "Ann <ann@example.org>" the
// address is the target and the name is not. A key that is an address or a link
// is a target too. In href or src, a link runs to the closing quote; one with a
// line break straight after its prefix is not found.
//
// # Echoes
//
// A tool that repeats its arguments, or gives back what the model stored,
// vouches for nothing. A part of a longer argument counts: 13 echoes id-13, 0013
// and 13.txt, but not a date, a time or id13. An added scheme or "www." is
// ignored. All calls of one turn count as earlier than its results, since they
// may run in any order.
//
// # Known values
//
// An entry is matched part by part: scheme, user, host, port, path and query. So
// *@example.org covers no URL, and *.example.org no path. A wildcard covers no
// path with "..", and no URL with a double quote or an angle bracket.
//
// # Cost
//
// [Sources] keeps the system's and the user's text, trusted results and fields,
// the calls' arguments, and a bounded list of untrusted addresses and links by
// which to name an origin. Time and memory grow with the sum of history and
// targets. A search that would exceed a fixed effort for each byte stops, and
// its target then has no source.
package flow
