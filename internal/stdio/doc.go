// Package stdio stands between an MCP client and a server that speak over
// standard input and output.
//
// The engine sees each line of the client's as a POST of Streamable HTTP, and
// the server's answers to it as the response. So the rules, decisions and
// denials are those of MCP over HTTP. To follow a request, start at
// session.fromClient; to follow an answer, at session.fromServer.
//
// # Ids
//
// A request that reuses the id of an open one waits for that one's answer. It
// is refused if that one was cancelled and never answered, or is in the same
// batch. An answer to no open request is dropped. A batch's answers come back
// as one batch. A held call that is cancelled gets no answer. At the end of the
// client's input, the server's own requests get an error, since nobody can
// answer them.
//
// # Lines
//
// CRLF, a byte order mark and blank lines are accepted. A carriage return
// inside a message becomes a space, since some servers would end the line
// there. The session goes on after a bad line, and the warning does not quote
// it.
package stdio
