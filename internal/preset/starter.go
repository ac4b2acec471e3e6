package preset

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/envoy"
	"toolgate.example/toolgate/examples"
)

// A Starter is a built-in file for a user to save and edit.
type Starter struct {
	Name   string
	IsPack bool // or else it configures Envoy
}

var summaries = map[string]string{
	"briefing":            "Every policy on one MCP tool: scopes, recipients, approval, idempotency.",
	"coding-agent":        "A guard rail for coding agents, such as Claude Code and Codex CLI.",
	"coding-agent-strict": "The same, but it lists the commands that may run, and asks a person about the rest.",
	"filesystem":          "Makes MCP's reference filesystem server read-only.",
	"github":              "Makes GitHub's MCP server read-only.",
	"mail-assistant":      "Asks a person before mail goes to an address that only a received mail showed.",
	"quickstart":          "The smallest pack: a list of allowed tools.",

	"envoy":    "ext_authz and ext_proc, in front of your own server.",
	"ext-proc": "ext_proc alone, in front of your own server.",
	"vendor":   "ext_authz and ext_proc, in front of a vendor's API over TLS.",
}

// Starters lists the packs, then the Envoy configurations.
func Starters() []Starter {
	var starters []Starter
	for _, name := range Names() {
		starters = append(starters, Starter{Name: name, IsPack: true})
	}
	configurations, _ := fs.Glob(envoy.Files, "*.yaml") // the pattern is valid
	for _, file := range configurations {
		starters = append(starters, Starter{Name: strings.TrimSuffix(file, ".yaml")})
	}
	return starters
}

// FindStarter looks a starter up by its name, which may be written as a preset's path or a file's.
func FindStarter(name string) (Starter, bool) {
	name = strings.TrimSuffix(strings.TrimPrefix(name, Prefix), ".yaml")
	starters := Starters()
	at := slices.IndexFunc(starters, func(s Starter) bool { return s.Name == name })
	if at < 0 {
		return Starter{}, false
	}
	return starters[at], true
}

// Summary says in one line what the starter is for.
func (s Starter) Summary() string { return summaries[s.Name] }

// The ways in which an example pack names another file.
var (
	editorSchema = regexp.MustCompile(`(?m)^# yaml-language-server: .*`)
	schemaFile   = regexp.MustCompile(`(?m)^( *)(.*)\{\$ref: ([\w.-]+)\}`)
	keysFile     = regexp.MustCompile(`(?m)^( *jwks:) [\w.-]+\.json`)
)

// Text returns the starter as one file that needs no other.
func (s Starter) Text() (string, error) {
	if !s.IsPack {
		text, err := envoy.Files.ReadFile(s.Name + ".yaml")
		return string(text), err
	}
	written, err := examples.Files.ReadFile(s.Name + "/" + packFile)
	if err != nil {
		return "", err
	}
	// One line for another, so that rules keep the preset's line numbers.
	text := editorSchema.ReplaceAllLiteralString(string(written), "# From `toolgate init "+s.Name+"`. Check your changes with `toolgate validate`.")
	// A pack cannot hold keys, so one placeholder takes the place of another.
	text = keysFile.ReplaceAllString(text, "$1 https://id.example.org/jwks.json")
	return s.inlineSchemas(text)
}

// inlineSchemas replaces each {$ref: FILE} by that file's JSON, which is YAML too.
func (s Starter) inlineSchemas(text string) (string, error) {
	var failures error
	text = schemaFile.ReplaceAllStringFunc(text, func(line string) string {
		parts := schemaFile.FindStringSubmatch(line)
		indent := parts[1]
		schema, err := examples.Files.ReadFile(s.Name + "/" + parts[3])
		failures = errors.Join(failures, err)
		return indent + parts[2] + strings.ReplaceAll(strings.TrimSpace(string(schema)), "\n", "\n  "+indent)
	})
	return text, failures
}
