package engine

import (
	"context"
	"errors"
	"slices"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An editor works out what edits would make of one request.
type editor func(edits []tool.Edit) (revision, error)

// A revision is a request after some edits.
type revision struct {
	made    []tool.Edit
	body    []byte
	message tool.Message // as it was read in the body
	editor  editor       // for more edits
}

// maxEditRounds allows for what shows only once a request is edited: an entry
// that configures a server which is now gone.
const maxEditRounds = 2

// editRequest makes the edits that the rules ask for, so that they judge the
// request as it will leave. What an edit fails to cure, they then refuse.
func editRequest(ctx context.Context, s *subject, j *judgement, chain *rules.Chain) {
	if s.editor == nil || !chain.HasEdits() {
		return
	}
	sent := s.input.Tools
	for round := range maxEditRounds {
		var edits, shadowEdits []tool.Edit
		for _, edit := range chain.Edits(ctx, &s.input) {
			edit.Cause.Shadow = edit.Cause.Shadow || s.shadow
			if edit.Cause.Shadow {
				shadowEdits = append(shadowEdits, edit)
			} else {
				edits = append(edits, edit)
			}
		}
		if round == 0 {
			j.tryEdits(s.editor, shadowEdits)
		}
		revised := j.tryEdits(s.editor, edits)
		if len(revised.made) == 0 {
			break
		}
		s.input.Message = revised.message
		s.editor = revised.editor
		j.body = revised.body
	}
	j.noteHidden(s, sent)
}

// tryEdits lists the edits that can be made. If the request forces a tool that
// one would remove, none can, and that edit's cause is reported.
func (j *judgement) tryEdits(edit editor, edits []tool.Edit) revision {
	if len(edits) == 0 {
		return revision{}
	}
	revised, err := edit(edits)
	if forced, isForced := errors.AsType[*protocol.ForcedError](err); isForced {
		finding := forced.Edit.Cause
		finding.Message += "; " + forced.Error()
		j.Report(finding)
	}
	if err != nil {
		j.editFailed = true
		return revision{}
	}
	for _, made := range revised.made {
		cause := &made.Cause
		j.edits = append(j.edits, decision.Edit{Policy: cause.Policy, Path: made.Path, Rule: cause.Rule, Shadow: cause.Shadow})
	}
	return revised
}

// noteHidden names, of the tools that were sent, those that are no longer offered.
func (j *judgement) noteHidden(s *subject, sent []tool.Tool) {
	if len(sent) == len(s.input.Tools) && j.body == nil {
		return
	}
	isListed := map[string]bool{"": true}
	for i := range s.input.Tools {
		isListed[s.input.Tools[i].Name] = true
	}
	for i := range sent {
		name := sent[i].Name
		if isListed[name] {
			continue
		}
		isListed[name] = true
		j.Details.HiddenTools = append(j.Details.HiddenTools, name)
		if !s.pack.Chain().Declares(name) {
			j.Details.UndeclaredTools = append(j.Details.UndeclaredTools, name)
		}
	}
}

// dropCuredFindings leaves out the findings in shadow that an edit would have
// cured, so that shadow mode shows no block which enforcing would not bring.
func (j *judgement) dropCuredFindings() {
	if len(j.edits) == 0 {
		return
	}
	isCured := map[string]bool{}
	for _, edit := range j.edits {
		isCured[edit.Path] = isCured[edit.Path] || edit.Shadow
	}
	j.Findings = slices.DeleteFunc(j.Findings, func(f decision.Finding) bool { return f.Shadow && isCured[f.Path] })
}
