package rules

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Rehearsal is a chain for recordings: it has no validator, and no condition on claims.
type Rehearsal struct {
	Chain
	Blind []recording.BlindRule

	leftOut     glob.Table[leftOut] // by tool
	namesSecret bool                // a remote server is named with a part of its URL that is not recorded
}

type leftOut struct {
	rule
	gap recording.Gap
}

// Rehearsal derives one from the chain that was compiled from blocks.
func (l *Loader) Rehearsal(blocks packfile.Map[packfile.Node]) *Rehearsal {
	r := &Rehearsal{Chain: *l.chain}
	r.steps = slices.Clone(r.steps)
	for i := range r.steps {
		switch p := r.steps[i].policy.(type) {
		case *toolValidation:
			if offline := *p; p.validator != nil {
				r.leave(p.validator.rule, "*", recording.Validator, "semantic_validation")
				offline.validator = nil
				r.steps[i].policy = &offline
			}
		case *argumentValidation:
			r.leftOut.Add("*", leftOut{p.rule, recording.Headers})
		case *toolSecurity:
			for _, source := range p.blocked.rules {
				r.leave(source, "*", recording.Prompts, "blocked pattern")
			}
		case *toolAccess:
			if l.chain.readsClaims {
				r.steps[i].policy = r.accessWithoutClaims(reread[toolAccessSettings](l, blocks, "tool-access"))
			}
		case *approval:
			if l.chain.readsClaims {
				r.steps[i].policy = r.approvalWithoutClaims(reread[approvalSettings](l, blocks, "approval"))
			}
		}
	}
	for _, listed := range r.listed {
		if slices.Contains(stateful, listed.Policy) {
			r.Blind = append(r.Blind, recording.BlindRule{Rule: listed.Place, About: listed.About, Needs: recording.State})
		} else if listed.Policy == "result-validation" {
			r.Blind = append(r.Blind, recording.BlindRule{Rule: listed.Place, About: listed.About, Needs: recording.Results})
		}
	}
	for pattern := range l.vocabulary.written.All() {
		r.namesSecret = r.namesSecret || (strings.HasPrefix(pattern.Prefix(), tool.MCPPrefix) && strings.ContainsAny(strings.Join(pattern, ""), "?#@"))
	}
	return r
}

// reread gives a block's settings, and a loader whose problems, reported already, go nowhere.
func reread[S interface{ common() Entry }](l *Loader, blocks packfile.Map[packfile.Node], name string) (*Loader, *S) {
	var settings S
	scratch := &Loader{File: &packfile.File{}, chain: &Chain{stageMode: map[decision.Stage]StageMode{}}}
	for _, block := range blocks {
		if block.Key.Value == name {
			packfile.Decode(scratch.File, &block.Value, name, &settings)
		}
	}
	scratch.block = rule{policy: name, shadow: l.Shadow}.within(settings.common())
	return scratch, &settings
}

func (r *Rehearsal) accessWithoutClaims(l *Loader, settings *toolAccessSettings) policy {
	for i, toolName := range settings.Tools {
		if require := toolName.Value.Require; strings.Contains(require.Value, "claims") {
			r.leave(l.rule(toolName.Value.Entry).at(require.Position), toolName.Key.Value, recording.Claims, "condition of "+toolName.Key.Value)
			settings.Tools[i].Value.Require = packfile.At[string]{}
		}
	}
	return newToolAccess(l, settings)
}

func (r *Rehearsal) approvalWithoutClaims(l *Loader, settings *approvalSettings) policy {
	all := settings.Tools
	settings.Tools = nil
	for _, toolName := range all {
		if strings.Contains(toolName.Value.When.Value, "claims") {
			r.leave(l.rule(toolName.Value.Entry), toolName.Key.Value, recording.Claims, "condition for the approval of "+toolName.Key.Value)
		} else {
			settings.Tools = append(settings.Tools, toolName)
		}
	}
	return newApproval(l, settings)
}

func (r *Rehearsal) leave(source rule, tools string, gap recording.Gap, about string) {
	r.leftOut.Add(tools, leftOut{source, gap})
	r.Blind = append(r.Blind, recording.BlindRule{Rule: source.place, About: about, Needs: gap})
}
