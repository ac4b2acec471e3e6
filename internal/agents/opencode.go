package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const opencodeVariable = "OPENCODE_CONFIG_CONTENT"

// opencodeClients are the libraries whose API toolgate reads, with each one's default URL.
var opencodeClients = map[string]string{
	"@ai-sdk/anthropic":           anthropicURL + "/v1",
	"@ai-sdk/openai":              openAIURL,
	"@ai-sdk/google":              geminiURL + "/v1beta",
	"@ai-sdk/openai-compatible":   "",
	"@ai-sdk/cerebras":            "https://api.cerebras.ai/v1",
	"@ai-sdk/groq":                "https://api.groq.com/openai/v1",
	"@ai-sdk/mistral":             "https://api.mistral.ai/v1",
	"@ai-sdk/togetherai":          "https://api.together.xyz/v1",
	"@ai-sdk/xai":                 "https://api.x.ai/v1",
	"@openrouter/ai-sdk-provider": "https://openrouter.ai/api/v1",
}

// prepareOpencode uses OPENCODE_CONFIG_CONTENT, which outranks the user's and
// the project's files. It redirects each provider that it can, and turns off the rest.
func (l *Launch) prepareOpencode(s start) error {
	if err := opencodeGrammar.refuseElsewhere(s.args); err != nil {
		return err
	}
	state, err := l.readOpencode(s)
	if err != nil {
		return err
	}
	chosen := state.chosenProvider(s.args)
	providers := object{}
	for _, id := range slices.Sorted(maps.Keys(state.models)) {
		// opencode's default is among the providers that its settings name, so naming more could change it.
		if chosen == "" && !state.mayBeDefault(id) && !state.isNamed(id) {
			continue
		}
		override, err := l.routeProvider(state, id)
		isNeeded := id == chosen || (chosen == "" && state.mayBeDefault(id))
		if err != nil && isNeeded {
			return err
		}
		if err == nil {
			providers[id] = override
		}
	}
	overrides := object{"provider": providers, "enabled_providers": append([]string{}, slices.Sorted(maps.Keys(providers))...)}

	content := object{}
	if err := parseJSON(opencodeVariable, []byte(l.earlier[opencodeVariable]), &content); err != nil {
		return err
	}
	merge(content, overrides)
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	l.Env[opencodeVariable] = string(text)

	// Managed settings and an organisation's come later still, so opencode is asked again.
	var resolved object
	if err := askOpencodeConfig(l, s, l.Env, &resolved); err != nil {
		return err
	}
	if lost := firstDifference(overrides, resolved); lost != "" {
		return setting{name: lost + " in its managed settings"}.unguarded("they cannot be overridden, so ask their owner to change it")
	}
	return nil
}

// routeProvider returns the settings that send a provider's models through the proxy.
func (l *Launch) routeProvider(state opencodeState, id string) (object, error) {
	const cure = "choose another provider with --model, or list this one in disabled_providers"
	if state.auth[id].Type == "oauth" {
		return nil, setting{name: "the sign-in of the provider " + id}.unguarded(cure)
	}
	base := setting{state.config.Provider[id].Options.BaseURL, "provider." + id + ".options.baseURL"}
	models := object{}
	urls := map[string]bool{}
	for _, model := range state.models[id] {
		standard, isRead := opencodeClients[model.API.NPM]
		if !isRead {
			continue
		}
		upstream := firstSet(base, setting{model.API.URL, "the URL of the provider " + id}, l.clientVariable(model.API.NPM)).or(standard)
		upstream.value = opencodePlaceholder.ReplaceAllStringFunc(upstream.value, func(name string) string {
			return l.earlier[strings.Trim(name, "${}")]
		})
		local, err := l.route(upstream)
		if err != nil {
			return nil, err
		}
		models[model.ID] = object{"provider": object{"api": local}}
		urls[local] = true
	}
	if len(models) == 0 {
		return nil, setting{name: fmt.Sprintf("the provider %s (%s)", id, state.models[id][0].API.NPM)}.unguarded(cure)
	}
	if len(urls) == 1 && len(models) == len(state.models[id]) {
		return object{"options": object{"baseURL": slices.Collect(maps.Keys(urls))[0]}}, nil
	}
	// The list keeps out the models that have no URL here, such as those that a new key would add.
	return object{"options": object{"baseURL": ""}, "models": models, "whitelist": slices.Sorted(maps.Keys(models))}, nil
}

// clientVariable returns the user's earlier base URL for a client library.
func (l *Launch) clientVariable(client string) setting {
	switch client {
	case "@ai-sdk/anthropic":
		return withVersion(l.variable(anthropicVariable), "/v1")
	case "@ai-sdk/google":
		return withVersion(l.variable(geminiVariable), "/v1beta")
	case "@ai-sdk/openai":
		return l.variable(openAIVariable)
	default:
		return setting{name: "the URL of " + client}
	}
}

// withVersion adds what the vendor's own SDK would add, and opencode's does not.
func withVersion(base setting, version string) setting {
	if base.value != "" {
		base.value = strings.TrimSuffix(strings.TrimRight(base.value, "/"), version) + version
	}
	return base
}

// firstDifference returns the path of a setting in want that got does not have, or "".
func firstDifference(want, got object) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		inner, isObject := want[key].(object)
		if !isObject {
			if fmt.Sprint(want[key]) != fmt.Sprint(got[key]) {
				return key
			}
			continue
		}
		other, _ := got[key].(object)
		if path := firstDifference(inner, other); path != "" {
			return key + "." + path
		}
	}
	return ""
}

// opencodeFile returns the path of one of its files, under an XDG folder.
func (l *Launch) opencodeFile(variable, standard, name string) string {
	return filepath.Join(cmp.Or(l.earlier[variable], filepath.Join(l.home(), ".local", standard)), "opencode", name)
}
