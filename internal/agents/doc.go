// Package agents points a command's model traffic at a local proxy. Coding
// agents have settings that outrank the usual variables, so for each that it
// knows it overrides the setting and forwards to what that named, or refuses.
//
// # What is overridden
//
//   - Claude Code: env in the user's, the project's and the local settings
//     (also those at the top of the repository), ~/.claude.json and --settings,
//     by a --settings argument. Its agent view is turned off, since those
//     sessions outlive the proxy.
//   - Codex: openai_base_url and model_providers in config.toml, a profile or
//     -c, and Ollama and LM Studio, by -c. Its managed settings are
//     managed_config.toml and requirements.toml. After a ChatGPT sign-in the
//     upstream is https://chatgpt.com/backend-api/codex, unless a setting names
//     another. Its first try, a WebSocket, gets 426 and does not count as
//     stopped.
//   - Gemini CLI: base URLs in .env files, for an API key and for Vertex AI, by
//     variables.
//   - opencode: each provider's and model's URL, in any of its files, by
//     OPENCODE_CONFIG_CONTENT. It is first asked for its settings and models,
//     which takes about three seconds.
//
// HTTPS_PROXY is also taken from Claude Code's settings, and from the .env
// files of Codex and Gemini CLI.
//
// # Wrappers
//
// An agent on the command line is recognised by name, by path, through a link,
// and behind npx, pnpm, bunx, node, timeout, env and the like. A command that
// only mentions one, such as an npm install, runs unchanged. For an agent that
// is started later by name, a stand-in comes first on PATH, and guards it with
// that moment's folder, arguments and variables. Scripts, also those of
// package.json, are read and never run. Makefiles are not read.
package agents
