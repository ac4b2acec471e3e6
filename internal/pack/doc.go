// Package pack compiles files into packs, and finds the pack and the route for a request.
//
// # Choosing a pack
//
// An exact host or path beats any pattern, and among patterns, more literal
// characters win. A request without a port counts as on 80 or 443. Where packs
// differ by host, a Host that is no plain name or address has no pack.
//
// Two packs clash if they share one host and one path, in any order or letter
// case: a.org shares a.org:443, and /x shares /x/. Several packs with no match
// tie instead. If a reload adds the second, the first keeps those requests
// until a restart.
//
// # Routes
//
// In a tie, a route that is inspected wins. A path below a route of calls is
// refused, because many servers hand it to the same handler. A path that
// servers resolve in different ways never matches an unread route: one with dot
// segments, doubled or encoded slashes, a backslash, a ";", a "#", or broken or
// double percent-encoding.
package pack
