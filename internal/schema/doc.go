// Package schema compiles JSON Schemas, validates values against them, and
// words each violation so that a model can mend its call.
//
// The jsonschema library reads a schema, resolves its references, and checks
// the keywords that look at a single value. This package applies the
// subschemas itself, because the library's time and memory grow exponentially
// under a recursive anyOf, and it cannot be stopped.
//
// # Keywords
//
// A keyword that restricts is enforced or is an error at load, in referenced
// files too. MCP servers seldom write $schema, so other drafts' keywords are
// enforced wherever they have only one meaning. In patterns, \s includes
// Unicode spaces, and $ does not match before a final newline.
//
// Each required test of the JSON Schema Test Suite that fails expects a keyword
// to be ignored: one beside a $ref, one without its companion, or contentSchema.
// The optional misses are unknown formats, and the finer rules of hostname,
// idn-hostname, idn-email, iri, uri-reference, uri-template and regex.
//
// # Letter case
//
// See [Schema.Ambiguity]. Properties that a schema declares in two cases, such
// as n and N, stay distinct, and so do the keys of a free-form map.
//
// # Cost
//
// Work grows with the size of the value times the size of the schema, also when
// several branches of a recursive anyOf descend into one property. A list of
// 400,000 short strings fits. Passing a limit refuses the value even under "not".
package schema
