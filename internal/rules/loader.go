package rules

import (
	"net/url"
	"os"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/schema"
)

// A Loader compiles one pack's policies, and records their problems in File.
type Loader struct {
	File    *packfile.File
	Shadow  bool                  // the whole pack is in shadow mode
	Granted []packfile.At[string] // the scopes in identity.grants
	// UnsetSecrets are warnings to someone who edits the pack, and errors to a server.
	UnsetSecrets []packfile.Problem

	chain           *Chain
	block           rule // that of the block which is being compiled
	argumentSchemas glob.Table[schemaRule]
	vocabulary      vocabulary
	schemaTools     []packfile.At[string] // the keys of argumentSchemas
	schemasUsed     bool                  // by argument-validation or the validator
	guarded         []packfile.At[string] // the tools that rules name
	scopesNeeded    []packfile.At[string]
	admitted        *permit // those that get past tool-validation; nil for all
}

// A schemaRule is a schema for the tools that a pattern names.
type schemaRule struct {
	rule
	*schema.Schema
}

func (l *Loader) schemas(written packfile.Map[packfile.Node]) (table glob.Table[schemaRule]) {
	for _, entry := range written {
		compiled, faults := schema.Compile(entry.Value.JSON(), l.File.JSONBeside)
		for _, fault := range faults {
			l.File.Errorf(entry.Value.Locate(fault.Pointer), "the schema of %q: %s", entry.Key.Value, fault.Message)
		}
		if compiled != nil {
			for _, slip := range compiled.Slips() {
				l.File.Warnf(entry.Value.Locate(slip.Pointer), "the schema of %q: %s", entry.Key.Value, slip.Message)
			}
		}
		table.Add(l.calledPattern(entry.Key), schemaRule{l.block.at(entry.Key.Position), compiled})
	}
	return table
}

type secretRef struct {
	Env packfile.At[string] `key:"env" is:"required" about:"The environment variable that holds the secret."`
}

// secret reports false if the pack names a variable that is not set.
func (l *Loader) secret(ref *secretRef) (value string, ok bool) {
	if ref == nil || !ref.Env.IsSet() {
		return "", true
	}
	// A secret that came from a file often ends in a newline.
	value = strings.TrimSpace(os.Getenv(ref.Env.Value))
	if value == "" {
		l.File.Warnf(ref.Env.Position, "the environment variable %s is not set; serve will not start without it", ref.Env.Value)
		l.UnsetSecrets = append(l.UnsetSecrets, packfile.Problem{
			Position: ref.Env.Position, Message: "the environment variable " + ref.Env.Value + " is not set; set it to the secret",
		})
	}
	return value, value != ""
}

func (l *Loader) endpoint(written packfile.At[string]) *url.URL {
	address, err := url.Parse(written.Value)
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		if written.IsSet() {
			l.File.Errorf(written.Position, "endpoint must be a URL that starts with https:// or http://")
		}
		return &url.URL{}
	}
	return address
}
