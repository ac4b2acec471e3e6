// Package redact puts placeholders in the place of what a detector finds, in
// plain text and in JSON. Every other byte stays as it was written.
//
// In JSON, a secret's name may be its key, the key of its list, the name or key
// beside a value, or the flag before it. A named secret is also replaced where it
// recurs bare: anywhere in a result, and in a request from its first finding on.
// A number that is wholly a value, as a card's may be, becomes a string. In JSON
// inside a string that holds to 8 levels, for a member's value and in the first
// KiB of a list of numbers.
//
// # Requests
//
// The system prompt and the tools are numbered first, wherever the SDK writes
// them, and Cohere's new message last. So a new turn changes no byte of the
// earlier ones, and the vendor's prompt cache keeps working. A placeholder that
// is already there stays. A form's fields and text files are searched.
//
// # Results
//
// Of an MCP message, these are left alone: ids, cursors, progressToken,
// requestState, listings, an elicitation's URL, and images, audio and binary
// blobs in base64. A result with content is never a listing. A blob of UTF-8 text
// is decoded, and encoded again. N counts within one message, so a value has the
// same N in text and in structuredContent.
//
// On a route, N counts through the whole answer. SSE and JSON lines are searched
// frame by frame, less SSE's id, event and retry. A value that is spread over
// frames is not found, except for the full lines of a private key. Text with a
// few binary bytes is searched: each frame of Docker's logs gets its new length,
// and other formats' lengths are not corrected. A compressed body that is edited
// leaves uncompressed.
package redact
