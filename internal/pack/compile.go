package pack

import (
	"cmp"
	"net/http"
	"path/filepath"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
)

// packSettings is a pack as it is written.
type packSettings struct {
	Pack       headerSettings                           `key:"pack" about:"The pack's name and mode."`
	Match      matchSettings                            `key:"match" about:"The requests that the pack covers. By default, all."`
	Routes     []routeSettings                          `key:"routes" about:"Paths that are calls, or that pass unread."`
	Identity   identitySettings                         `key:"identity" about:"How to tell who calls."`
	Scripts    []rules.ScriptSettings                   `key:"scripts" about:"Tools that take JavaScript, in which each tools.NAME(…) is judged as a call to NAME."`
	Policies   orderSettings                            `key:"policies" about:"The order of the policies."`
	Policy     packfile.At[packfile.Map[packfile.Node]] `key:"policy" is:"required" about:"One block for each policy."`
	Exceptions []rules.ExceptionSettings                `key:"exceptions" about:"Waivers of one policy for some tools or callers."`
}

type headerSettings struct {
	Name              packfile.At[string] `key:"name" about:"The name in decisions, and what keys and approvals belong to. By default, the file's name."`
	Version           string              `key:"version" about:"Decisions name the pack as name@version."`
	Enabled           packfile.At[bool]   `key:"enabled" about:"false allows everything that the pack matches."`
	Mode              string              `key:"mode" enum:"enforce,shadow" about:"shadow reports what would be refused, and refuses nothing."`
	DenyStatus        packfile.At[int]    `key:"deny_status" about:"The HTTP status to use in place of 403 on LLM requests."`
	OnBlockedProposal string              `key:"on_blocked_proposal" enum:"error,explain,tool_error" about:"What the client gets when the model's call is blocked: an error, the reason as text, or a call that fails, after which the model goes on."`
}

type orderSettings struct {
	Chain packfile.At[[]packfile.At[string]] `key:"chain" about:"The policies in running order. By default, the blocks that are present."`
}

// compile records its errors in file, and the pack is of use only if there are none.
func compile(file *packfile.File) *Pack { return compileAs(file, rules.OwnLayer) }

func compileAs(file *packfile.File, layer rules.Layer) *Pack {
	correctPoliciesKey(file)
	var settings packSettings
	packfile.Decode(file, file.Root, "a pack", &settings)

	p := newPack(file, &settings.Pack)
	p.match = newMatch(file, settings.Match)
	p.routes = newRoutes(file, settings.Routes)
	p.callers = newCallers(file, settings.Identity)
	p.compileChain(file, &settings, layer)
	p.digest = file.Digest() // last, since it covers the files that the rules refer to
	return p
}

// correctPoliciesKey reports blocks that stand under "policies", and renames
// the key to "policy", so that one mistake is one error.
func correctPoliciesKey(file *packfile.File) {
	policies := file.Root.Child("policies")
	if policies == nil || file.Root.Child("policy") != nil {
		return
	}
	if policies.IsMapping() && policies.Child("chain") == nil {
		file.Errorf(policies.Position, `"policies" holds only the chain; did you mean "policy"?`)
		policies.Key.Value = "policy"
	}
}

// newPack compiles what stands under the key "pack".
func newPack(file *packfile.File, header *headerSettings) *Pack {
	base := filepath.Base(file.Path)
	p := &Pack{
		name:       cmp.Or(header.Name.Value, strings.TrimSuffix(base, filepath.Ext(base))),
		position:   cmp.Or(header.Name.Position, file.Root.Position),
		enabled:    header.Enabled.Or(true),
		shadow:     header.Mode == "shadow",
		denyStatus: header.DenyStatus.Value,

		onBlockedProposal: header.OnBlockedProposal,
	}
	p.label = p.name
	if header.Version != "" {
		p.label += "@" + header.Version
	}
	if !p.enabled {
		file.Warnf(header.Enabled.Position, "the pack is disabled, so it allows everything that no baseline refuses")
	}
	isErrorStatus := p.denyStatus >= http.StatusBadRequest && http.StatusText(p.denyStatus) != ""
	if header.DenyStatus.IsSet() && !isErrorStatus {
		file.Errorf(header.DenyStatus.Position, "deny_status must be an HTTP error status, such as 400 or 422")
	}
	return p
}

func (p *Pack) compileChain(file *packfile.File, settings *packSettings, layer rules.Layer) {
	blocks := settings.Policy
	order := settings.Policies.Chain
	if blocks.IsSet() && len(blocks.Value) == 0 && len(order.Value) == 0 {
		file.Errorf(blocks.Position, "policy is empty, which would allow every tool; indent a block such as tool-validation under it")
	}
	loader := rules.Loader{File: file, Shadow: p.shadow}
	if layer == rules.BaselineLayer {
		loader.Baseline = p.label
	}
	for _, grant := range settings.Identity.Grants {
		loader.Granted = append(loader.Granted, grant.Value...)
	}
	p.chain = loader.Load(&rules.Settings{Order: order, Blocks: blocks.Value, Exceptions: settings.Exceptions, Scripts: settings.Scripts})
	p.unsetSecrets = loader.UnsetSecrets
}
