// Package wire holds what the protocols share: the interface that each
// implements, and the means to read JSON strictly and to assemble calls.
//
// # When a call is complete
//
//   - OpenAI Chat and OCI: at the first finish reason at which its arguments are complete. A
//     Chat call with no arguments waits for the end of the stream.
//   - OpenAI Responses: at response.output_item.done, which repeats the whole call, so a stream
//     may be resumed in mid-call.
//   - Anthropic, Bedrock and Cohere: at the end of its block.
//   - Gemini and Ollama: in its own event or, with partialArgs, the last of them.
//
// A call that is never closed is judged at the end of the stream.
//
// # Several readings
//
// Where clients would join a call's pieces in different ways, every reading must pass.
// "toolgate check --response --json" lists them.
//
//   - The name Bash in two Chat chunks of one call is also BashBash, if the request offers
//     that. OpenAI's SDKs append names.
//   - A finish_reason after complete arguments, and then more of the call, also gives the
//     arguments so far. Some clients act on the first.
//   - TaskList without arguments and then Bash, both on index 0, also give TaskList and
//     TaskListBash with Bash's arguments. Some clients group by index and ignore ids.
//   - A whole Read, the name Bash on the same index, and then a chunk of something else also
//     give ReadBash with Read's arguments. Some clients take any pause for a call's end.
//   - An empty function_call_arguments.done before a full item also gives the call with {}.
//     Some clients act on the first.
//   - An Anthropic block that opens twice, or with an input such as "" or { }, also gives the
//     call with {}. Some clients then lose its pieces.
//   - A piece in an event that is not strict JSON also gives the arguments without that piece,
//     if they are still JSON. Some clients skip such an event.
//   - Gemini's args beside partialArgs also count alone. Some clients ignore partialArgs.
//
// A Chat stream that only repeats a call's name, or has a finish_reason in every chunk, passes
// unchanged.
//
// # Streams that are refused
//
// A stream is unreadable_response where a client could lose a call's piece, or give it to
// another call:
//
//   - The pieces differ in their SSE names, in having a type, or in Chat's object.
//   - A piece is outside "data:", inside a list, in a last event that lacks its blank line and
//     continues a call, behind a byte order mark, or beside a lone carriage return in a stream
//     that also has line feeds.
//   - An index is not plain digits. Chat's -1 passes while no call has an index above 0, unless
//     it names a call after index 0 was used.
//   - A Chat chunk repeats or reverses its choices, or skips a call's index and then goes back.
//     Counting from 1 is fine.
//   - Chat's pieces leave the stream's first id and come back to it.
//   - A Chat piece has arguments that are no string, and has no name or follows a string.
//   - Anthropic's blocks start out of order, or a piece is no string, has no type or follows
//     message_stop. Other blocks' events are interleaved with a call that ends as incomplete.
//   - A call's name is no string.
//   - A Responses item changes its type.
//   - A Cohere piece is in an event that is no delta, or "data:" has its space on some lines
//     only, or stands in mid-line.
//   - A Converse piece is under another event's name or none, beside another kind of delta, or
//     in a block's start.
//   - There is invalid UTF-8 in a key, a type, an id or a name, except in logprobs. In text it
//     passes, as do NaN and Infinity.
//
// The tests in e2e/differential hold these rules to the vendors' SDKs, on mutated streams.
package wire
