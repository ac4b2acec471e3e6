package main

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.yaml.in/yaml/v4"
)

// object is a part of a pack.
type object = map[string]any

// pack is checkload's, with more in it. It has no chain, so every block runs.
type pack struct {
	Identity object `yaml:"identity,omitempty"`
	Policy   struct {
		Tools struct {
			Declared []string          `yaml:"declared_tools"`
			Schemas  map[string]object `yaml:"schemas"`
			Rest     object            `yaml:",inline"`
		} `yaml:"tool-validation"`
		Others map[string]object `yaml:",inline"`
	} `yaml:"policy"`
}

// toolgateWith is toolgate on an edited copy of checkload's pack.
func (b *bench) toolgateWith(edit func(*pack)) server {
	return server{name: "toolgate", command: func(address, dir string) ([]string, error) {
		text, err := os.ReadFile(b.checkloadPack())
		if err != nil {
			return nil, err
		}
		var p pack
		p.Policy.Others = map[string]object{"argument-validation": {}}
		if err := yaml.Unmarshal(text, &p); err != nil {
			return nil, err
		}
		edit(&p)
		text, err = yaml.Marshal(p)
		if err != nil {
			return nil, err
		}
		path := filepath.Join(b.dir, "pack.yaml")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return nil, err
		}
		return b.toolgate(path).command(address, dir)
	}}
}

// growTo declares generated tools, each with a schema of its own, up to a total.
func (p *pack) growTo(total int) {
	tools := &p.Policy.Tools
	for i := 0; len(tools.Declared) < total; i++ {
		name := generatedTool(i)
		id := fmt.Sprint("id_", i)
		tools.Declared = append(tools.Declared, name)
		tools.Schemas[name] = object{
			"type": "object", "required": []string{id}, "additionalProperties": false,
			"properties": object{
				id:      object{"type": "string", "pattern": fmt.Sprintf("^R%d-[0-9]{1,6}$", i)},
				"limit": object{"type": "integer", "minimum": 1, "maximum": 10 + i},
				"state": object{"enum": []string{"open", "closed", fmt.Sprint("stage_", i)}},
				"tags":  object{"type": "array", "items": object{"type": "string", "maxLength": 20 + i}},
			},
		}
	}
}

const issuer, audience = "https://id.example.org", "tools"

// everyPolicy turns on all the stateless policies, and demands a token from newTokens.
func (p *pack) everyPolicy() {
	p.Identity = object{"required": true, "jwt": object{"issuer": issuer, "audience": audience, "jwks": "keys.json"}}
	p.Policy.Others["tool-security"] = object{"blocked_patterns": blockedPatterns(20), "rules": securityRules(3)}
	p.Policy.Others["tool-access"] = object{"tools": object{
		"search_*": object{"scopes": []string{"read"}}, "read_*": object{"scopes": []string{"read"}},
		"list_*": object{"scopes": []string{"read"}}, "update_*": object{"scopes": []string{"write"}},
		"create_*": object{"scopes": []string{"write"}, "require": "size(args.title) <= 200"},
	}}
	p.Policy.Others["result-validation"] = object{"schemas": object{"create_*": object{"type": "object", "required": []string{"id"}}}}
	p.Policy.Others["tool-listing"] = object{}
}

// newTokens saves a new key beside the generated pack, and signs two tokens with it.
func (b *bench) newTokens() (full, readOnly string, err error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", "", err
	}
	sign := func(scope string) (string, error) {
		return jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{
			"iss": issuer, "aud": audience, "sub": "agent", "scope": scope, "exp": time.Now().Add(24 * time.Hour).Unix(),
		}).SignedString(private)
	}
	full, errFull := sign("read write")
	readOnly, errReadOnly := sign("read")
	keys := fmt.Appendf(nil, `{"keys":[{"kty":"OKP","crv":"Ed25519","x":%q}]}`, base64.RawURLEncoding.EncodeToString(public))
	return full, readOnly, errors.Join(errFull, errReadOnly, os.WriteFile(filepath.Join(b.dir, "keys.json"), keys, 0o600))
}
