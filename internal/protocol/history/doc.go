// Package history reads the conversation in a request to a model.
//
// One reader serves every API, because routers take one vendor's blocks in
// another's messages. It refuses nothing: what it does not recognise is untrusted.
//
// # Who said what
//
//	API           System                   User                    A result, and its call             Failure
//	Chat          roles system, developer  role user               tool by id; function by name       none
//	Responses     those, and instructions  role user; input text   *_call_output by call_id           status; exit code
//	Anthropic     system                   text in role user       tool_result by id                  is_error
//	Gemini        systemInstruction        role user, or no role   functionResponse by id, else name  response.error
//	Interactions  system_instruction       user_input; bare text   function_result by call_id         is_error
//	Converse      system                   text in role user       toolResult by id                   status
//	Cohere v1     preamble; role SYSTEM    message; role USER      tool_results, with their call      none
//
// Cohere v2, Ollama and OCI are read as Chat; Ollama also matches by tool_name.
// A result inside a user's message is never the user's words, but a text block
// beside it is. A result with neither id nor name is matched only if its turn
// called one tool. A stand-in call, and the client's answer to it, count as the
// model's words and as no call.
//
// # What is always untrusted
//
//   - The steps of tools that the vendor runs.
//   - A result whose call is missing, shares its id with another open call, or has another name.
//   - Images, audio, files, documents and search results, also inside a trusted result.
//   - History that the vendor keeps: previous_response_id, previous_interaction_id,
//     conversation, cachedContent, item references, stored prompts and agents,
//     threads, batches and compaction items.
//   - A new role, block or item, and a completion's prompt, which has no roles.
//   - All of a body with two readings: both messages and input, or a repeated key in a message.
package history
