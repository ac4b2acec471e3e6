package agents

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// After a ChatGPT sign-in, Codex's default is this and not OpenAI's API.
var chatGPT = &url.URL{Scheme: "https", Host: "chatgpt.com", Path: "/backend-api/codex"}

// codexLocalPorts are those of the providers that --oss chooses from.
var codexLocalPorts = map[string]string{"ollama": "11434", "lmstudio": "1234"}

// prepareCodex uses -c, since Codex takes no base URL from the environment.
// It outranks all but the managed settings. A project's cannot name a provider.
func (l *Launch) prepareCodex(s start) error {
	if s.isByName {
		return fmt.Errorf("%s changes PATH before it starts codex, so openai_base_url cannot be overridden; "+
			"put the agent itself after --, as in toolgate run -- npx codex, or put toolgate run in the script", s.script)
	}
	if !s.isDirect() {
		return fmt.Errorf("%s starts it by path or package, where openai_base_url cannot be overridden; "+
			"put the agent itself after --, or have the wrapper call it as codex", s.script)
	}
	if err := codexGrammar.refuseElsewhere(s.args); err != nil {
		return err
	}
	own, managed, err := l.readCodex(s.args)
	if err != nil {
		return err
	}
	all := slices.Concat(own, managed)
	if err := l.chooseCodexProvider(all, s.args); err != nil {
		return err
	}

	if err := l.followCodexDotenv(); err != nil {
		return err
	}

	// Every provider is overridden, since a resumed session may bring its own.
	keys := [][]string{{"openai_base_url"}}
	for _, id := range codexProviders(all) {
		keys = append(keys, []string{"model_providers", id, "base_url"})
	}
	var overrides []string
	for _, key := range keys {
		if found, isSet := managed.find(key...); isSet {
			return found.unguarded("managed settings cannot be overridden, so ask their owner to change it")
		}
		local, err := l.routeCodex(all.get(key...))
		if err != nil {
			return err
		}
		overrides = append(overrides, "-c", strings.Join(key, ".")+"="+strconv.Quote(local))
	}
	// The last -c wins.
	at := 0
	for _, earlier := range findFlags(s.args, "-c", "--config") {
		at = earlier.end
	}
	l.setArgs(s, slices.Concat(s.args[:at], overrides, s.args[at:]))
	return nil
}

// routeCodex leaves the choice between OpenAI's two endpoints to each request,
// since the sign-in may be in a keyring, or happen during the session.
func (l *Launch) routeCodex(base setting) (string, error) {
	if base := firstSet(base, l.variable(openAIVariable)); base.value != "" {
		return l.route(base)
	}
	api, err := url.Parse(openAIURL)
	if err != nil {
		return "", err
	}
	return l.open(Route{Upstream: api, SignedIn: chatGPT})
}

// codexProviders returns the user's own that -c can name.
func codexProviders(all layers) []string {
	providers := object{}
	for _, one := range all {
		table, _ := one.settings["model_providers"].(object)
		maps.Copy(providers, table)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(providers)), func(id string) bool {
		return strings.ContainsAny(id, ".=") || strings.HasPrefix(id, "amazon-bedrock")
	})
}

// chooseCodexProvider refuses one that -c cannot redirect, and redirects a local one.
func (l *Launch) chooseCodexProvider(all layers, args []string) error {
	provider := all.get("model_provider").or("openai")
	if firstFlag(args, "--oss") != "" {
		provider = firstSet(setting{flagValue(args, "--local-provider"), "--local-provider"}, all.get("oss_provider"), setting{name: "--oss"})
	}
	port, isLocal := codexLocalPorts[provider.value]
	switch {
	case provider.value == "openai", slices.Contains(codexProviders(all), provider.value):
		return nil
	case isLocal:
		const variable = "CODEX_OSS_BASE_URL"
		return l.redirect(variable, l.variable(variable).or("http://localhost:"+cmp.Or(l.earlier["CODEX_OSS_PORT"], port)+"/v1"))
	default:
		return provider.unguarded("choose openai, ollama, lmstudio, or one of your model_providers with no dot in its name")
	}
}

func (l *Launch) codexHome() string {
	return cmp.Or(l.earlier["CODEX_HOME"], filepath.Join(l.home(), ".codex"))
}

// followCodexDotenv takes the HTTP proxy from Codex's .env, which outranks the environment.
func (l *Launch) followCodexDotenv() error {
	path := filepath.Join(l.codexHome(), ".env")
	text, err := readSettings(path)
	if err != nil {
		return unreadable(path, err)
	}
	dotenv := layers{{path, parseDotenv(string(text))}}
	for _, name := range proxyVariables {
		found, isSet := dotenv.find(name)
		if !isSet {
			continue
		}
		if strings.EqualFold(name, "NO_PROXY") && !exemptsLoopback(found.value) {
			return found.unguarded("add 127.0.0.1 to it")
		}
		l.Outbound[name] = found.value
	}
	return nil
}

func (l *Launch) readCodex(args []string) (own, managed layers, err error) {
	home := l.codexHome()
	system := systemFolder("/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`)
	paths := []string{filepath.Join(system, "config.toml")}
	if firstFlag(args, "--ignore-user-config") == "" {
		paths = append(paths, filepath.Join(home, "config.toml"))
	}
	profile := flagValue(args, "-p", "--profile")
	if profile != "" {
		paths = append(paths, filepath.Join(home, profile+".config.toml"))
	}
	own, err = readTOMLLayers(paths...)
	if err != nil {
		return nil, nil, err
	}
	// Before profiles had files of their own, they were tables.
	profile = cmp.Or(profile, own.get("profile").value)
	for _, one := range own {
		profiles, _ := one.settings["profiles"].(object)
		if table, has := profiles[profile].(object); has {
			own = append(own, layer{"the profile " + profile + " of " + one.name, table})
		}
	}
	for _, override := range findFlags(args, "-c", "--config") {
		own = append(own, layer{"-c", parseCodexOverride(override.value)})
	}
	managed, err = readTOMLLayers(filepath.Join(system, "managed_config.toml"), filepath.Join(system, "requirements.toml"))
	return own, managed, err
}

// parseCodexOverride reads key.path=value, where a value that is not TOML is a string.
func parseCodexOverride(override string) object {
	path, text, _ := strings.Cut(override, "=")
	var parsed object
	if err := toml.Unmarshal([]byte("value = "+text), &parsed); err != nil {
		parsed = object{"value": strings.Trim(strings.TrimSpace(text), `"'`)}
	}
	keys := strings.Split(strings.TrimSpace(path), ".")
	table := object{keys[len(keys)-1]: parsed["value"]}
	for _, key := range slices.Backward(keys[:len(keys)-1]) {
		table = object{key: table}
	}
	return table
}

func readTOMLLayers(paths ...string) (layers, error) {
	all := make(layers, len(paths))
	for i, path := range paths {
		all[i].name = path
		text, err := readSettings(path)
		if err == nil {
			err = toml.Unmarshal(text, &all[i].settings)
		}
		if err != nil {
			return nil, unreadable(path, err)
		}
	}
	return all, nil
}
