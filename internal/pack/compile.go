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
	Pack struct {
		Name              packfile.At[string] `key:"name" about:"The name in decisions, and what keys and approvals belong to. By default, the file's name."`
		Version           string              `key:"version" about:"Decisions name the pack as name@version."`
		Enabled           packfile.At[bool]   `key:"enabled" about:"false allows everything that the pack matches."`
		Mode              string              `key:"mode" enum:"enforce,shadow" about:"shadow reports what would be refused, and refuses nothing."`
		DenyStatus        packfile.At[int]    `key:"deny_status" about:"The HTTP status to use in place of 403 on LLM requests."`
		OnBlockedProposal string              `key:"on_blocked_proposal" enum:"error,explain" about:"How a response ends when the model's call is blocked: with an error, or with the reason as text."`
	} `key:"pack" about:"The pack's name and mode."`
	Match    matchSettings    `key:"match" about:"The requests that the pack covers. By default, all."`
	Routes   []routeSettings  `key:"routes" about:"Paths that are calls, or that pass unread."`
	Identity identitySettings `key:"identity" about:"How to tell who calls."`
	Policies struct {
		Chain packfile.At[[]packfile.At[string]] `key:"chain" about:"The policies in running order. By default, the blocks that are present."`
	} `key:"policies" about:"The order of the policies."`
	Policy     packfile.At[packfile.Map[packfile.Node]] `key:"policy" is:"required" about:"One block for each policy."`
	Exceptions []rules.ExceptionSettings                `key:"exceptions" about:"Waivers of one policy for some tools or callers."`
}

// compile records its errors in file, and the pack is of use only if there are none.
func compile(file *packfile.File) *Pack {
	// Read on as if the right key were there, so that one slip is one error.
	if slip := file.Root.Child("policies"); slip != nil && slip.IsMapping() && slip.Child("chain") == nil && file.Root.Child("policy") == nil {
		file.Errorf(slip.Position, `"policies" holds only the chain; did you mean "policy"?`)
		slip.Key.Value = "policy"
	}
	var settings packSettings
	packfile.Decode(file, file.Root, "a pack", &settings)
	about := settings.Pack
	base := filepath.Base(file.Path)
	p := &Pack{
		name:       cmp.Or(about.Name.Value, strings.TrimSuffix(base, filepath.Ext(base))),
		position:   cmp.Or(about.Name.Position, file.Root.Position),
		enabled:    about.Enabled.Or(true),
		shadow:     about.Mode == "shadow",
		denyStatus: about.DenyStatus.Value,
		explains:   about.OnBlockedProposal == "explain",
		match:      newMatch(file, settings.Match),
		routes:     newRoutes(file, settings.Routes),
		callers:    newCallers(file, settings.Identity),
	}
	p.label = p.name
	if about.Version != "" {
		p.label += "@" + about.Version
	}
	if !p.enabled {
		file.Warnf(about.Enabled.Position, "the pack is disabled, so it allows everything")
	}
	if about.DenyStatus.IsSet() && (p.denyStatus < http.StatusBadRequest || http.StatusText(p.denyStatus) == "") {
		file.Errorf(about.DenyStatus.Position, "deny_status must be an HTTP error status, such as 400 or 422")
	}
	if settings.Policy.IsSet() && len(settings.Policy.Value)+len(settings.Policies.Chain.Value) == 0 {
		file.Errorf(settings.Policy.Position, "policy is empty, which would allow every tool; indent a block such as tool-validation under it")
	}

	loader := rules.Loader{File: file, Shadow: p.shadow}
	for _, grant := range settings.Identity.Grants {
		loader.Granted = append(loader.Granted, grant.Value...)
	}
	p.chain = loader.Chain(settings.Policies.Chain, settings.Policy.Value)
	loader.Except(p.chain, settings.Exceptions)
	loader.Review()
	p.rehearsal = loader.Rehearsal(settings.Policy.Value)
	p.digest = file.Digest()
	p.unsetSecrets = loader.UnsetSecrets
	return p
}
