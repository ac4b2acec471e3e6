// Package server runs toolgate's listeners.
//
// # Reload
//
// Each watched file's identity, size, time and mode are looked at once per
// interval, through symbolic links, and even if the file is missing. The files
// are loaded when two looks in a row agree, and a load during which any changed
// is discarded. SIGHUP waits for the same rest. A writer that pauses for longer
// than the interval defeats the wait, and there is none at the start.
//
// A pack that is gone is removed only once every file loads, since a broken
// file may be that pack renamed. A pack that keeps state fails while the store
// cannot be opened, and is tried again at each interval. A failure does not
// change readiness. Keys from a JWKS URL are kept while a pack names that URL,
// so a reload needs no answer from the issuer.
//
// A check ends under the packs with which it began. A response is judged by the
// pack of that name that is in force when the response starts. The last 256
// packs that were renamed or removed judge the responses to their requests for
// another hour.
//
// # Shutdown
//
// Envoy opens an ext_proc stream only when the response starts. If no replica
// listens then, a request that was allowed gets a 503, which is why a rolling
// restart needs a second replica and a drain delay.
package server
