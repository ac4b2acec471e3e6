// Package protocol reads requests and responses in every protocol, and writes
// denials in the caller's own.
//
// Every reader runs on every body and every event. The path and the headers
// choose only the shape of a denial, so a caller cannot hide a tool by
// mislabelling a request.
//
// # Where offers are found
//
// These are functions, offered under their own names:
//
//   - name, function.name or custom.name of an entry in tools or functions, and the members of
//     a namespace.
//   - Gemini's functionDeclarations, and Bedrock's toolConfig.tools[].toolSpec.
//   - In a Bedrock agent's actionGroups, and its collaborators': each function, and a group
//     with an apiSchema. AgentCore's inline_function.
//
// Lists of tools also stand in definition (Azure's agents), parameters (Alibaba) and
// chat_template_kwargs, on a conversation's item or attachment, in tool_addition and compaction
// blocks, in a configuration_update, and in Gemini's tool_search_result. A null or empty list
// offers nothing, nor does Bedrock's cachePoint.
//
// These are "builtin:" tools:
//
//   - Under its own type, name or id: a tool of any other type, Gemini's other tool keys,
//     Bedrock's systemTool and parentActionGroupSignature (ANTHROPIC.Bash is builtin:bash),
//     Cohere's connectors, Azure's data_sources and Groq's compound_custom.
//   - web_search: web_search_options, OCI's webSearchOptions, xAI's search_parameters,
//     Alibaba's enable_search, and OpenRouter's web plugin and :online models.
//   - code_interpreter: Alibaba's enable_code_interpreter.
//   - knowledge_base: Bedrock's knowledgeBases.
//   - environment: an environment, default_environment or base_environment of a hosted,
//     self-hosted or remote type, or given as text in a Gemini interaction or agent.
//   - multi_agent: OpenAI's multi_agent unless enabled is false, and Anthropic's multiagent
//     unless its subagents and workflows are both disabled.
//   - advisor: Anthropic's multiagent.advisor.
//   - bigquery: Gemini's agent_config.enable_bigquery_tool.
//
// An "mcp:" tool is one of type mcp, mcp_server, remote_mcp or agentcore_gateway, or an entry
// of mcp_servers or Gemini's mcpServers. Its name is its URL, connector_id, tunnel_id or
// gateway's ARN.
//
// These are "stored:" tools:
//
//   - cached_content: cachedContent.
//   - prompt: prompt.id, OpenRouter's @preset/, and a Bedrock prompt's ARN in the path.
//   - assistant: assistant_id.
//   - agent: agent_id, agent.id, agent as text, base_agent, agent_reference, workflow.id,
//     multiagent.agents, the predefined_agents of subagents or workflows, an mcp_toolset whose
//     server is not listed, a collaborator's agentAliasArn, and the path of a Bedrock agent's
//     alias, a flow or a harness.
//   - batch: input_file_id, input_files, inputDataConfig, and a file or table in inputConfig.
//
// The same places are read inside wrappers:
//
//   - OpenAI: session, thread, agent, target, delegation.responses,
//     data_source.sampling_params.
//   - Anthropic: a batch's requests[].params.
//   - Gemini: request, batch, inputConfig.requests, generateContentRequest,
//     bidiGenerateContentSetup, setup, interaction.
//   - Bedrock: additionalModelRequestFields, input.converse, and the base64 in
//     input.invokeModel.body.
//   - OCI: chatRequest.
//   - MCP: the params of sampling/createMessage, if that is the request's body.
//   - Any API: extra_body, body, and each object of a top-level array.
//
// # The names of calls
//
// A call to a vendor's tool has the other names of its offer. In a turn that is fetched later,
// a rule that spells out any version of the tool applies. Gemini's actions, such as click, are
// judged as builtin:computer_use, and xAI's steps, such as x_keyword_search, as
// builtin:x_search, where the request offers those.
//
// In an Anthropic agent's session, an agent.tool_use is judged under its own name, such as
// bash. Lists that restrict also match it by builtin:bash and builtin:agent_toolset. A Bedrock
// agent's call to an API is the whole apiInvocationInput, under the action group's name.
//
// # Responses that are no turn
//
//   - If the request offers no tools, JSON from an endpoint for embeddings or images flows
//     through at any size, unless it is compressed. Other JSON does so from the first value
//     that is over the limit. Both are cut off at a key or type that could mark a call.
//   - If it offers none, sound, pictures and downloads that open as neither JSON nor SSE pass
//     unread.
//   - A download that opens as one of them is read line by line, or event by event. What is not
//     JSON passes, unless it has both quotes and a word such as tool_calls or delta.
//   - In a list of runs, sessions, events or items, the calls that wait for the client are
//     judged. Finished items are history, and pass.
//   - In a batch's results, a blocked line becomes an error line with the same custom_id, key
//     or recordId, also under explain.
package protocol
