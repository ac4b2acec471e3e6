// Package extproc serves an engine as Envoy's external processor, which
// judges responses, and any request that ext_authz has not judged.
//
// Each HTTP exchange has a gRPC stream of its own. [Server.Process] starts a pump
// for it, which gives each message, and each timer that is due, to an exchange.
//
// # Body modes
//
// In full duplex, toolgate can send at any time. In STREAMED it can only answer
// a chunk, so:
//
//   - a hold that runs out becomes an error event if a chunk comes within a
//     minute, and otherwise cuts the response off;
//   - trailers that arrive while a call is held cut the response off;
//   - a large call leaves in one message, and such calls take turns.
//
// A response is never switched to full duplex by an override. Envoy does not
// say whether it took one, and where it did not, a blocked call would pass. A
// response that is cut off before its headers have left becomes an empty 503.
//
// A request in full duplex is held here in place of Envoy. One over 128 KiB has
// 2 minutes to arrive, and is then overloaded. Envoy sends it on in chunks,
// unless allow_content_length_header is set. With ext_proc alone, a WebSocket
// on an unread route gets no x-toolgate headers on its response.
//
// # Envoy's own answers
//
// Envoy 1.40 shows this filter its own answers too. A call counts as never
// delivered only if upstream.request_attempt_count shows no retry, and
// response.code_details is no_healthy_upstream, or
// upstream_reset_before_response_started with remote_connection_failure or
// overflow. It may have run after connection_termination, response_timeout
// (504, or 204 if an internal client asked for that) and via_upstream. If the
// upstream breaks off just after its headers, Envoy answers 502, and may not
// tell this filter.
package extproc
