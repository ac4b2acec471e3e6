package rules

import (
	"cmp"
	"context"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var toolValidationPolicy = policy{
	name:  "tool-validation",
	about: "Allows tools by name.",
	block: blockOf(newToolValidation),
}

type toolValidationSettings struct {
	Entry
	DeclaredTools   packfile.At[[]packfile.At[string]] `key:"declared_tools" about:"The tools that may be offered and called. * stands for any run of characters."`
	DeniedTools     []deniedTool                       `key:"denied_tools" about:"Tools that are refused even if they are declared."`
	Schemas         packfile.Map[packfile.Node]        `key:"schemas" about:"Each tool's arguments, as a JSON Schema or {$ref: FILE}. argument-validation applies them."`
	AllowUndeclared packfile.At[bool]                  `key:"allow_undeclared" about:"Lets undeclared tools through, and still records them."`
	EnforceAt       packfile.At[string]                `key:"enforce_at" enum:"offer,proposal" about:"proposal lets a tool be offered, and blocks it when the model calls it. That needs ext_proc."`
	RemoveFromOffer packfile.At[bool]                  `key:"remove_from_offer" about:"Takes the tools that would be refused out of a request, and lets it go on. That needs the proxy or ext_proc alone."`
	Semantic        semanticSettings                   `key:"semantic_validation" about:"An outside service that judges the tools' definitions."`
}

// hasOnlyOtherRules reports whether the block has rules, and no list of declared tools.
func (s *toolValidationSettings) hasOnlyOtherRules() bool {
	hasOtherRules := len(s.DeniedTools) > 0 || len(s.Schemas) > 0 || s.Semantic.Enabled.Value
	return hasOtherRules && !s.DeclaredTools.IsSet()
}

// allowsUndeclared applies the default of allow_undeclared. A baseline that lists nothing
// leaves declaring to the matching pack, or it would refuse all that any team uses.
func (l *Loader) allowsUndeclared(written packfile.At[bool], hasOnlyOtherRules bool) bool {
	return written.Or(l.Baseline != "" && hasOnlyOtherRules)
}

type deniedTool struct {
	Entry
	Name packfile.At[string] `key:"name" is:"required,short" about:"A tool's name or pattern."`
}

// toolValidation judges tools by name, and then asks the semantic validator.
type toolValidation struct {
	info            Info
	declared        permit
	undeclared      source
	denied          toolTable[*source]
	allowUndeclared bool
	atProposal      bool
	validator       *validator // nil if off
	exceptions      *exceptions
}

func newToolValidation(l *Loader, settings *toolValidationSettings) Rule {
	v := &l.chain.names
	*v = toolValidation{
		info:            Info{Stages: []decision.Stage{decision.StageProposal, decision.StageListing}},
		declared:        l.permit(settings.DeclaredTools.Value),
		undeclared:      l.block.at(settings.DeclaredTools.Position),
		allowUndeclared: l.allowsUndeclared(settings.AllowUndeclared, settings.hasOnlyOtherRules()),
		atProposal:      settings.EnforceAt.Value == "proposal",
		validator:       newValidator(l, settings),
		exceptions:      &l.chain.exceptions,
	}
	if v.validator != nil {
		v.validator.describe(&v.info)
	}
	if settings.RemoveFromOffer.Value {
		l.addOfferEditor(l.block.at(settings.RemoveFromOffer.Position))
	}
	l.agentRunsTools = v.atProposal || settings.RemoveFromOffer.Value
	if v.atProposal {
		v.info.require(decision.StageProposal, &l.block)
	}
	if !v.allowUndeclared {
		v.info.requestProposals(&l.block)
		v.info.list(v.undeclared, "declared_tools", nil)
	}
	for _, written := range settings.DeniedTools {
		denial := l.source(written.Entry)
		v.denied.add(l.restrictingPattern(written.Name), &denial)
		v.info.requestProposals(&denial)
		v.info.list(denial, "denial of", nil, written.Name)
		l.denied = append(l.denied, written.Name)
	}

	// Under a block in shadow, the later rules do meet undeclared tools. A
	// whole pack in shadow is reviewed as it will be once it is enforced.
	stopsUndeclared := !v.allowUndeclared && (l.Shadow || !l.block.shadow)
	if stopsUndeclared {
		l.admitted = &permit{}
		l.admit(settings.DeclaredTools.Value)
	}
	l.schemas = argumentSchemas{schemaSet: l.schemaSet(settings.Schemas), block: l.block, isUsed: v.validator != nil}
	return v
}

func (v *toolValidation) Info() Info { return v.info }

func (v *toolValidation) Check(ctx context.Context, in *tool.Input) tool.Outcome {
	names := nameCheck{rule: v, in: in}
	for i := range in.Tools {
		names.judgeTool(&in.Tools[i])
	}
	for i := range in.Calls {
		names.judgeCall(&in.Calls[i])
	}
	outcome := names.outcome
	if v.asksValidator(in, outcome.Findings) {
		v.validator.check(ctx, in, &outcome)
	}
	return outcome
}

// asksValidator reports whether a request offers tools whose names have
// passed. Where the whole block is in shadow, its findings count too, so that
// the validator sees the same requests as it will once the block is enforced.
func (v *toolValidation) asksValidator(in *tool.Input, findings []decision.Finding) bool {
	isOffer := len(in.Tools) > 0 && in.Stage != decision.StageListing
	if v.validator == nil || !isOffer || !in.Has(tool.FactValidator) {
		return false
	}
	v.exceptions.waive(in, findings)
	return !slices.ContainsFunc(findings, func(f decision.Finding) bool {
		return f.Waived == nil && (!f.Shadow || v.undeclared.shadow)
	})
}

// Declares reports whether declared_tools covers a name.
func (c *Chain) Declares(name string) bool {
	if c.layers != nil {
		return c.layers.declares(name)
	}
	return c.names.declared.covers(name)
}

// DefersToProposals reports whether tools that may not be called may still be offered.
func (c *Chain) DefersToProposals() bool { return c.names.atProposal }

// A nameCheck is the judging of one message's names.
type nameCheck struct {
	rule    *toolValidation
	in      *tool.Input
	outcome tool.Outcome
	// reported has each undeclared name that was seen, and whether it has been judged.
	reported map[string]bool
}

func (c *nameCheck) judgeTool(offered *tool.Tool) {
	isDeclared := c.checkDeclared(offered.Name, false)
	if isDeclared && !c.rule.denied.has(offered.Name, offered.OtherNames) {
		return
	}
	if !c.waitsForCall(offered) {
		c.object(offered.Name, offered.OtherNames, offered.Path(), isDeclared)
	}
}

func (c *nameCheck) judgeCall(call *tool.Call) {
	isDeclared := c.checkDeclared(call.Name, call.InScript)
	c.object(call.Name, call.OtherNames, call.Path, isDeclared)
}

// checkDeclared reports whether a name is declared, and notes it in the details if not.
func (c *nameCheck) checkDeclared(name string, inScript bool) bool {
	if name == "" {
		return false
	}
	isStored := c.in.StoredTools && c.in.Stage == decision.StageProposal && !inScript
	if isStored || c.rule.declared.covers(name) {
		return true
	}
	if c.reported == nil {
		c.reported = map[string]bool{}
	}
	if _, isNoted := c.reported[name]; !isNoted {
		c.reported[name] = false
		c.outcome.Details.UndeclaredTools = append(c.outcome.Details.UndeclaredTools, name)
	}
	return false
}

// waitsForCall reports whether an offered tool is left to be judged when the model calls it.
func (c *nameCheck) waitsForCall(offered *tool.Tool) bool {
	return c.rule.atProposal && c.in.SeesProposals && offered.SeenWhenCalled
}

// object reports a tool that has no name, is denied, or is not declared.
func (c *nameCheck) object(name string, otherNames []string, path string, isDeclared bool) {
	v := c.rule
	if name == "" { // even under allow_undeclared, since denied_tools cannot be checked
		c.outcome.Report(v.unnamed(c.in.Stage, path))
		return
	}
	isRepeat := c.reported[name]
	if isRepeat && len(otherNames) == 0 {
		return
	}
	if !isDeclared {
		c.reported[name] = true
	}
	for denial := range v.denied.matching(name, otherNames) {
		c.outcome.Report(denial.finding(decision.DeniedTool, name, path, "tool %s is denied", tool.Quoted(name)))
		// A denial in shadow must not stand in for a finding that is enforced.
		if !denial.shadow || v.undeclared.shadow {
			return
		}
	}
	if !isDeclared && !isRepeat && !v.allowUndeclared {
		c.outcome.Report(v.undeclared.finding(decision.UndeclaredTool, name, path, "tool %s is not declared", tool.Quoted(name)))
	}
}

func (v *toolValidation) unnamed(stage decision.Stage, path string) decision.Finding {
	if stage == decision.StageProposal {
		return v.undeclared.finding(decision.UndeclaredTool, "", path, "the model asked for a call that has no name")
	}
	where := cmp.Or(path, `the top, where {"name", "arguments"} is expected,`)
	return v.undeclared.finding(decision.UndeclaredTool, "", path, "the tool at %s has no name that can be read", where)
}
