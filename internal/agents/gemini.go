package agents

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const (
	vertexVariable    = "GOOGLE_VERTEX_BASE_URL"
	codeAssistRefusal = "toolgate run does not route the API behind a Google sign-in, so use a Gemini API key or Vertex AI"
)

// gemini is what Gemini CLI reads at its start.
type gemini struct {
	*Launch
	settings layers
	// dotenv fills in what the environment lacks.
	dotenv          layers
	isDotenvTrusted bool
}

// prepareGemini uses the environment, which outranks Gemini CLI's .env files.
func (l *Launch) prepareGemini(s start) error {
	g, err := l.readGemini(s.args)
	if err != nil {
		return err
	}
	if err := g.checkSandbox(s.args); err != nil {
		return err
	}
	if err := g.checkAuth(); err != nil {
		return err
	}
	for _, base := range []setting{{geminiURL, geminiVariable}, {g.vertexURL(), vertexVariable}} {
		upstream := g.get(base.name)
		// To obey a folder that Gemini CLI does not yet obey would hand it the user's key.
		if upstream.value != l.earlier[base.name] && !g.isDotenvTrusted {
			return fmt.Errorf("%s is in a folder that you have not trusted; trust it in Gemini CLI first, or export the variable", upstream.name)
		}
		if err := l.redirect(base.name, upstream.or(base.value)); err != nil {
			return err
		}
	}
	// This is for a Google sign-in during the session.
	l.Env["CODE_ASSIST_ENDPOINT"], err = l.open(Route{Refusal: codeAssistRefusal})
	if err != nil || !g.isDotenvTrusted {
		return err
	}
	for _, name := range proxyVariables {
		if value := g.get(name).value; value != l.earlier[name] {
			l.Outbound[name] = value
		}
	}
	l.exemptFromProxy(firstSet(g.get("NO_PROXY"), g.get("no_proxy")).value)
	return nil
}

func (g gemini) get(name string) setting {
	if _, isSet := g.earlier[name]; isSet {
		return g.variable(name)
	}
	return firstSet(g.dotenv.get(name), g.variable(name))
}

// checkAuth refuses the kinds of sign-in that use Google's Code Assist API, which run does not route.
func (g gemini) checkAuth() error {
	const override = "GEMINI_CLI_AUTH_OVERRIDE"
	auth := firstSet(g.variable(override), g.settings.get("security", "auth", "selectedType"))
	switch {
	case slices.Contains([]string{"gemini-api-key", "vertex-ai", "gateway"}, auth.value):
		return nil
	case auth.value != "":
		return auth.unguarded(codeAssistRefusal)
	case g.get("GOOGLE_GENAI_USE_GCA").value == "true":
		return g.get("GOOGLE_GENAI_USE_GCA").unguarded(codeAssistRefusal)
	case g.get("GOOGLE_GENAI_USE_VERTEXAI").value == "true":
		return nil
	case g.get("GEMINI_API_KEY").value != "":
		// With a base URL and no choice, Gemini CLI takes the type to be "gateway", and then rejects that.
		g.Env[override] = "gemini-api-key"
	}
	return nil
}

// checkSandbox refuses a container, which has a loopback of its own. macOS's sandbox is none.
func (g gemini) checkSandbox(args []string) error {
	flag := setting{name: firstFlag(args, "-s", "--sandbox")}
	if flag.name != "" && flagValue(args, "--sandbox") != "false" {
		flag.value = "true"
	}
	sandbox := firstSet(g.get("GEMINI_SANDBOX"), flag, g.settings.get("tools", "sandbox", "enabled"), g.settings.get("tools", "sandbox"))
	isOff := slices.Contains([]string{"", "0", "false"}, strings.ToLower(sandbox.value))
	isSeatbelt := runtime.GOOS == "darwin" && (sandbox.isOn() || sandbox.value == "sandbox-exec")
	if isOff || isSeatbelt || g.earlier["SANDBOX"] != "" {
		return nil
	}
	return fmt.Errorf("%s starts a container, from which toolgate cannot be reached; turn it off, or use toolgate run inside a container", sandbox.name)
}

func (g gemini) vertexURL() string {
	location := g.get("GOOGLE_CLOUD_LOCATION").value
	switch {
	case location == "us", location == "eu":
		return "https://aiplatform." + location + ".rep.googleapis.com"
	case location == "global", g.get("GOOGLE_API_KEY").value != "", !regionName.MatchString(location):
		return "https://aiplatform.googleapis.com"
	default:
		return "https://" + location + "-aiplatform.googleapis.com"
	}
}

var regionName = regexp.MustCompile(`^[a-z0-9-]+$`)

func (l *Launch) readGemini(args []string) (g gemini, err error) {
	g.Launch = l
	home := cmp.Or(l.earlier["GEMINI_CLI_HOME"], l.home())
	folder := systemFolder("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	system := cmp.Or(l.earlier["GEMINI_CLI_SYSTEM_SETTINGS_PATH"], filepath.Join(folder, "settings.json"))
	g.settings, err = readJSONLayers(
		cmp.Or(l.earlier["GEMINI_CLI_SYSTEM_DEFAULTS_PATH"], filepath.Join(filepath.Dir(system), "system-defaults.json")),
		filepath.Join(home, ".gemini", "settings.json"),
		system,
	)
	if err != nil {
		return g, err
	}
	isTrusted, err := g.trustsFolder(home, args)
	if err != nil {
		return g, err
	}
	if isTrusted {
		project, err := readJSONLayers(filepath.Join(l.dir, ".gemini", "settings.json"))
		if err != nil {
			return g, err
		}
		g.settings = slices.Insert(g.settings, len(g.settings)-1, project...)
	}

	path, variables := g.readDotenv(home, args)
	if path != "" {
		g.dotenv = layers{{path, variables}}
		g.isDotenvTrusted = isTrusted || slices.Contains(dotenvPaths(home), path)
	}
	return g, nil
}

// dotenvPaths are Gemini CLI's own file in a folder, and the one that it shares with other programs.
func dotenvPaths(dir string) []string {
	return []string{filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env")}
}

// readDotenv reads only the first file, and leaves out what the user has told Gemini CLI to ignore.
func (g gemini) readDotenv(home string, args []string) (path string, variables object) {
	ignoresLocal := firstFlag(args, "--ignore-env") != "" || g.settings.get("advanced", "ignoreLocalEnv").isOn()
	excluded := g.settings.get("advanced", "excludedEnvVars").words()
	for _, dir := range append(ancestors(g.dir), home) {
		for _, path := range dotenvPaths(dir) {
			isShared := path == filepath.Join(dir, ".env")
			if isShared && ignoresLocal && dir != home {
				continue
			}
			text, err := os.ReadFile(path)
			if err != nil {
				continue
			}
			variables = parseDotenv(string(text))
			maps.DeleteFunc(variables, func(name string, _ any) bool { return isShared && slices.Contains(excluded, name) })
			return path, variables
		}
	}
	return "", nil
}

func (g gemini) trustsFolder(home string, args []string) (bool, error) {
	if g.earlier["GEMINI_RESTRICTED_MODE"] == "true" || g.earlier["GEMINI_CLI_TRUST_WORKSPACE"] == "false" {
		return false, nil
	}
	neverAsks := g.settings.get("security", "folderTrust", "enabled").value == "false"
	if neverAsks || g.earlier["GEMINI_CLI_TRUST_WORKSPACE"] == "true" || firstFlag(args, "--skip-trust") != "" {
		return true, nil
	}
	var rules map[string]string
	path := cmp.Or(g.earlier["GEMINI_CLI_TRUSTED_FOLDERS_PATH"], filepath.Join(home, ".gemini", "trustedFolders.json"))
	if err := readJSON(path, &rules); err != nil {
		return false, err
	}
	for _, dir := range ancestors(g.dir) {
		if rule, has := rules[dir]; has {
			return rule != "DO_NOT_TRUST", nil
		}
		for child, rule := range rules {
			if rule == "TRUST_PARENT" && filepath.Dir(child) == dir {
				return true, nil
			}
		}
	}
	return false, nil
}
