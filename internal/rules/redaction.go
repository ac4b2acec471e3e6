package rules

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/tool"
)

var redactionPolicy = policy{
	name:  "redaction",
	about: "Keeps secrets and personal data out of prompts, results and calls.",
	block: blockOf(newRedaction),
}

type redactionSettings struct {
	Entry
	Detect      packfile.At[texts]                `key:"detect" is:"lone" about:"What to look for: secrets (the default), email, phone, card, iban."`
	Patterns    packfile.Map[packfile.At[string]] `key:"patterns" about:"Regular expressions of your own, by the kind that their placeholders show."`
	Allow       texts                             `key:"allow" about:"Values to leave alone, such as *@example.org."`
	WhereNoEdit packfile.At[string]               `key:"where_no_edit" enum:"block,report" about:"What becomes of a request to a model that cannot be edited. block by default."`
	Tools       redactionToolsSettings            `key:"tools" about:"The tools and fields whose arguments may carry a kind."`
}

// redaction replaces what its detector finds in prompts and results, and refuses it in arguments.
type redaction struct {
	source
	info     Info
	detector *sensitive.Detector
	// reportsUnedited lets a request pass that cannot be edited.
	reportsUnedited bool
	calls           redactionCalls
	results         ResultRedaction
}

func newRedaction(l *Loader, settings *redactionSettings) Rule {
	r := &redaction{source: l.block, detector: l.detector(settings)}
	r.loadRequests(settings)
	r.loadResults(settings)
	r.loadCalls(l, settings)
	l.chain.redaction = r
	return r
}

// detector compiles what a block looks for.
func (l *Loader) detector(settings *redactionSettings) *sensitive.Detector {
	options := sensitive.Options{Allow: packfile.Values(settings.Allow)}
	if !settings.Detect.IsSet() {
		options.Detect = []string{sensitive.Secrets}
	}
	for _, class := range settings.Detect.Value {
		if !slices.Contains(sensitive.Classes(), class.Value) {
			l.File.Unknown(class, "detector", sensitive.Classes())
			continue
		}
		options.Detect = append(options.Detect, class.Value)
	}
	for _, written := range settings.Patterns {
		pattern, err := sensitive.NewPattern(written.Key.Value, written.Value.Value)
		if err != nil {
			l.File.Errorf(written.Key.Position, "%v", err)
			continue
		}
		options.Patterns = append(options.Patterns, pattern)
	}
	if settings.Detect.IsSet() && len(settings.Detect.Value)+len(settings.Patterns) == 0 {
		l.File.Errorf(settings.Detect.Position, "this looks for nothing; list a kind, or add patterns")
	}
	detector, err := sensitive.New(options)
	if err != nil {
		l.File.Errorf(settings.Position, "%v", err)
	}
	return detector
}

func (r *redaction) Info() Info { return r.info }

func (r *redaction) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	r.checkRequest(ctx, in, &outcome)
	r.checkCalls(ctx, in, &outcome)
	return outcome
}
