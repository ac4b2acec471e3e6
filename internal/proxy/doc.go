// Package proxy serves an engine as a reverse proxy.
//
// [Handler.ServeHTTP] reads and checks a request. An exchange then sends it
// on, and a relay brings its response back through the engine.
//
// # Targets
//
// Host and the request line never choose the upstream. A prefix matches whole
// segments, and the query passes byte for byte. Where there is a prefix, or the
// upstream's URL has a path, a ".." segment in any spelling is refused. So is a
// path that would have another upstream once it is decoded.
//
// # Bodies
//
// Hop-by-hop headers, and those that Connection names, are removed before the
// request is judged. Nothing is compressed or decompressed for the client. Each
// event is flushed as soon as it may leave. When a call is blocked or the
// client goes away, the upstream's request is cancelled. A request's body
// counts towards the memory limit only until it is sent.
package proxy
