package rules

import (
	"context"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// itemValidation is what resource-validation and prompt-validation share: it
// judges the items of one kind by a declared and a denied list.
type itemValidation struct {
	info            Info
	kind            tool.Kind
	lists           itemLists
	undeclared      source
	denials         []source // in the order of the denied list
	allowUndeclared bool

	undeclaredCode, deniedCode decision.Code
}

// itemLists match the items of one kind.
type itemLists interface {
	// checkClear fails for a name that no pattern can vouch for.
	checkClear(item *tool.Item) error
	declares(item *tool.Item) bool
	// denying returns the indexes of the denials that apply.
	denying(item *tool.Item) []int
}

// declare describes the declared list, which is written under key.
func (v *itemValidation) declare(l *Loader, key string, position packfile.Position) {
	v.info.Stages = []decision.Stage{decision.StageListing}
	v.undeclared = l.block.at(position)
	if !v.allowUndeclared {
		v.info.filter(v.kind, &v.undeclared)
		v.info.list(v.undeclared, key, nil)
	}
}

// deny describes the next entry of the denied list.
func (v *itemValidation) deny(l *Loader, entry Entry, pattern string) {
	denial := l.source(entry)
	v.denials = append(v.denials, denial)
	v.info.filter(v.kind, &denial)
	v.info.list(denial, "denial of "+string(v.kind)+" "+pattern, nil)
}

func (v *itemValidation) Info() Info { return v.info }

func (v *itemValidation) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	for i := range in.Items {
		if ctx.Err() != nil {
			break
		}
		if in.Items[i].Kind == v.kind {
			outcome.Report(v.judge(&in.Items[i])...)
		}
	}
	return outcome
}

func (v *itemValidation) judge(item *tool.Item) []decision.Finding {
	if item.Name == "" {
		return v.unclear(item, "the "+string(v.kind)+" has no name that can be read")
	}
	if err := v.lists.checkClear(item); err != nil {
		return v.unclear(item, "resource "+item.Quoted()+" cannot be judged, since "+err.Error()+"; ask for it by its plain URI")
	}
	var findings []decision.Finding
	for _, index := range v.lists.denying(item) {
		denial := &v.denials[index]
		findings = append(findings, denial.finding(v.deniedCode, item.Label(), item.Path, "%s %s is denied", v.kind, item.Quoted()))
		// A denial in shadow must not stand in for a finding that is enforced.
		if !denial.shadow || v.undeclared.shadow {
			return findings
		}
	}
	if v.allowUndeclared || v.lists.declares(item) {
		return findings
	}
	return append(findings, v.undeclared.finding(v.undeclaredCode, item.Label(), item.Path, "%s %s is not declared", v.kind, item.Quoted()))
}

// unclear refuses an item that could be any. Under allow_undeclared it does so
// for the denials' sake, and so only as strictly as they do.
func (v *itemValidation) unclear(item *tool.Item, problem string) []decision.Finding {
	mode := v.info.listingMode()
	if mode == Ignores {
		return nil
	}
	finding := v.undeclared.finding(v.undeclaredCode, item.Label(), item.Path, "%s", problem)
	finding.Shadow = mode == Watches
	return []decision.Finding{finding}
}

// filter demands the listings of a kind of item wherever the proxy shows them.
func (i *Info) filter(kind tool.Kind, by *source) {
	i.Demands = append(i.Demands, Demand{Stage: decision.StageListing, Kind: kind, Mode: by.mode(), Optional: true})
}

// listingMode is the strictest of a rule's demands, which are all for listings.
func (i *Info) listingMode() StageMode {
	mode := Ignores
	for _, demand := range i.Demands {
		mode = max(mode, demand.Mode)
	}
	return mode
}

// checkItemPattern reports whether a pattern is free of the mistakes that any kind can have.
func (l *Loader) checkItemPattern(written packfile.At[string]) bool {
	switch {
	case !written.IsSet(): // the decoder has said so
	case written.Value == "":
		l.File.Errorf(written.Position, "a pattern cannot be empty")
	case tool.LooksMistyped(Unescape(written.Value)):
		l.File.Errorf(written.Position, "%+q has curly quotes, outer spaces or an invisible character; retype it, or put * in that place", written.Value)
	default:
		return true
	}
	return false
}
