package rules

import (
	"cmp"
	"context"
	"slices"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type toolValidationSettings struct {
	Entry
	DeclaredTools   packfile.At[[]packfile.At[string]] `key:"declared_tools" about:"The tools that may be offered and called. * stands for any run of characters."`
	DeniedTools     []deniedTool                       `key:"denied_tools" about:"Tools that are refused even if they are declared."`
	Schemas         packfile.Map[packfile.Node]        `key:"schemas" about:"Each tool's arguments, as a JSON Schema or {$ref: FILE}. argument-validation applies them."`
	AllowUndeclared bool                               `key:"allow_undeclared" about:"Lets undeclared tools through, and still records them."`
	EnforceAt       packfile.At[string]                `key:"enforce_at" enum:"offer,proposal" about:"proposal lets a tool be offered, and blocks it when the model calls it. That needs ext_proc."`
	Semantic        semanticSettings                   `key:"semantic_validation" about:"An outside service that judges the tools' definitions."`
}

type deniedTool struct {
	Entry
	Name packfile.At[string] `key:"name" is:"required,short" about:"A tool's name or pattern."`
}

// toolValidation judges tools by name, and then asks the semantic validator.
type toolValidation struct {
	declared        permit
	undeclared      rule
	denied          glob.Table[rule]
	allowUndeclared bool
	atProposal      bool
	validator       *validator // nil if off
}

func newToolValidation(l *Loader, settings *toolValidationSettings) policy {
	v := &toolValidation{
		declared:        l.permit(settings.DeclaredTools.Value),
		undeclared:      l.block.at(settings.DeclaredTools.Position),
		allowUndeclared: settings.AllowUndeclared,
		atProposal:      settings.EnforceAt.Value == "proposal",
		validator:       newValidator(l, settings),
	}
	if v.atProposal {
		l.needs(decision.StageProposal, !l.block.shadow)
	}
	if !v.allowUndeclared {
		l.reads(decision.StageProposal, !l.block.shadow)
		l.list(v.undeclared, "declared_tools", nil)
	}
	if !v.allowUndeclared && (l.Shadow || !l.block.shadow) { // else the rules after it do meet undeclared tools
		l.admitted = new(permit)
		l.admit(settings.DeclaredTools.Value)
	}
	for _, toolName := range settings.DeniedTools {
		source := l.rule(toolName.Entry)
		v.denied.Add(plainName(l.toolPattern(toolName.Name)), source)
		l.reads(decision.StageProposal, !source.shadow)
		l.list(source, "denial of", nil, toolName.Name)
	}
	for _, entry := range settings.Schemas {
		l.schemaTools = append(l.schemaTools, entry.Key)
	}
	l.argumentSchemas = l.schemas(settings.Schemas)
	l.schemasUsed = v.validator != nil
	return v
}

func (v *toolValidation) check(ctx context.Context, in *Input) []decision.Finding {
	var findings []decision.Finding
	var undeclared map[string]bool
	judge := func(name string, path func() string, mayWait func() bool) {
		isDeclared := name != "" && (in.StoredTools || v.declared.covers(name))
		reported, listed := undeclared[name]
		if reported || (isDeclared && !v.denied.Has(plainName(name))) {
			return
		}
		waits := v.atProposal && in.SeesProposals && mayWait()
		if !isDeclared && name != "" {
			if undeclared == nil {
				undeclared = map[string]bool{}
			}
			undeclared[name] = !waits
			if !listed {
				in.Details.UndeclaredTools = append(in.Details.UndeclaredTools, name)
			}
		}
		if !waits {
			findings = append(findings, v.objections(in.Stage, name, path(), isDeclared)...)
		}
	}
	for i := range in.Tools {
		judge(in.Tools[i].Name, in.Tools[i].Path, func() bool { return in.Tools[i].SeenWhenCalled })
	}
	for i := range in.Calls {
		judge(in.Calls[i].Name, func() string { return in.Calls[i].Path }, func() bool { return false })
	}
	in.waive(findings)
	if v.validator != nil && len(in.Tools) > 0 && in.Stage != decision.StageListing && !failsNames(findings, v.undeclared.shadow) {
		findings = append(findings, v.validator.check(ctx, in)...)
	}
	return findings
}

// failsNames counts shadow findings too where the whole block is in shadow, so
// that the validator sees the same requests as it will once enforced.
func failsNames(findings []decision.Finding, blockInShadow bool) bool {
	return slices.ContainsFunc(findings, func(f decision.Finding) bool { return f.Waived == nil && (!f.Shadow || blockInShadow) })
}

func (v *toolValidation) objections(stage decision.Stage, name, path string, isDeclared bool) (findings []decision.Finding) {
	if name == "" && stage == decision.StageProposal {
		return append(findings, v.undeclared.finding(decision.UndeclaredTool, "", path, "the model asked for a call that has no name"))
	}
	if name == "" { // even under allow_undeclared, since denied_tools cannot be checked
		return append(findings, v.undeclared.finding(decision.UndeclaredTool, "", path,
			"the tool at %s has no name that can be read", cmp.Or(path, `the top, where {"name", "arguments"} is expected,`)))
	}
	for _, denial := range v.denied.Matching(plainName(name)) {
		findings = append(findings, denial.finding(decision.DeniedTool, name, path, "tool %s is denied", tool.Quoted(name)))
		if !denial.shadow || v.undeclared.shadow {
			return findings
		}
	}
	if !isDeclared && !v.allowUndeclared {
		findings = append(findings, v.undeclared.finding(decision.UndeclaredTool, name, path,
			"tool %s is not declared", tool.Quoted(name)))
	}
	return findings
}
