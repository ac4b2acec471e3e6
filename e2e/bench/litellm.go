package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// litellmConfig takes the model's name and URL. The guardrail judges only the answer, which is its cheapest use.
const litellmConfig = `
model_list:
  - model_name: %[1]s
    litellm_params: {model: anthropic/%[1]s, api_base: "%[2]s", api_key: unused}
litellm_settings: {telemetry: false}
guardrails:
  - guardrail_name: tools
    litellm_params:
      guardrail: tool_permission
      mode: post_call
      default_on: true
      default_action: deny
      on_disallowed_action: block
      rules:
        - {id: shell, tool_name: Bash, decision: allow, allowed_param_patterns: {command: "(go|git|make) .*"}}
        - {id: files, tool_name: "Read|Edit|Write|Glob|Grep", decision: allow}
`

// litellm has one worker and no database. It uses its own copy of each list that it would otherwise fetch.
func (b *bench) litellm(m *model) way {
	env := []string{"LITELLM_MODE=PRODUCTION", "LITELLM_LOG=ERROR", "LITELLM_MASTER_KEY=" + apiKey, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1"}
	for _, list := range []string{"MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"} {
		env = append(env, "LITELLM_LOCAL_"+list+"=True")
	}
	return wayThrough(server{name: "LiteLLM", env: env, command: func(address, dir string) ([]string, error) {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		path := filepath.Join(dir, "litellm.yaml")
		args := []string{b.litellmBinary, "--config", path, "--host", host, "--port", port, "--num_workers", "1", "--telemetry", "False"}
		return args, os.WriteFile(path, fmt.Appendf(nil, litellmConfig, modelName, m.upstream.URL), 0o600)
	}}, "does not match allowed pattern")
}
