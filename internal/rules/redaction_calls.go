package rules

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// redactionCalls is what the redaction rule needs for arguments.
type redactionCalls struct {
	kinds    []string // that the pack's placeholders can show
	carriers []carrier
	// carriesAll says that any argument may carry whatever is looked for, so that none need be searched.
	carriesAll bool
	shell      *shellCommands
}

func (r *redaction) loadCalls(l *Loader, settings *redactionSettings) {
	r.calls.shell = &l.chain.shell
	if r.detector != nil {
		r.calls.kinds = r.detector.Kinds()
	}
	r.loadCarriers(l, settings)
	if !slices.Contains(r.info.Stages, decision.StageProposal) {
		r.info.Stages = append(r.info.Stages, decision.StageProposal)
	}
	if r.calls.carriesAll {
		// Only placeholders are left to refuse, and a way in that hides responses makes none.
		r.info.requestProposals(&r.source)
	} else {
		r.info.require(decision.StageProposal, &r.source)
	}
}

func (r *redaction) checkCalls(ctx context.Context, in *tool.Input, outcome *tool.Outcome) {
	if in.Stage == decision.StageResult || !in.Has(tool.FactValues) {
		return
	}
	for call := range callsOf(ctx, in) {
		if pointer, found := r.findPlaceholder(ctx, call); found {
			outcome.Report(r.placeholderFinding(call, pointer, argumentWithVerb(pointer, "holds", "hold")))
		}
	}
	if len(in.Calls) > 0 && sensitive.SpellsPlaceholder(in.RoutePath, r.calls.kinds) {
		outcome.Report(r.placeholderFinding(&in.Calls[0], "", "the URL holds"))
	}
	if !r.calls.carriesAll {
		outcome.Report(r.checkCarried(ctx, in.Calls)...)
	}
}

// placeholderFinding leaves out the block's message, and shows no placeholder that a model could copy.
func (r *redaction) placeholderFinding(call *tool.Call, pointer, placeWithVerb string) decision.Finding {
	return r.withoutMessage().finding(decision.RedactedValue, call.Name, pointer,
		"in the call to %s, %s a [redacted:KIND:N] placeholder, which is only shown in place of a real value that is still there; "+
			"edit around it, with a change that leaves that text out, or name the secret by its variable or file",
		tool.Quoted(call.Name), placeWithVerb)
}

// checkCarried objects to the first value of each call that it may not carry.
// A script may spell out a value that one of its calls may carry.
func (r *redaction) checkCarried(ctx context.Context, calls []tool.Call) (findings []decision.Finding) {
	type scriptValue struct{ script, value string }
	passed := map[scriptValue]bool{}
	for _, call := range slices.Backward(calls) { // a script's calls come after it
		if len(r.detector.Find(call.Name)) > 0 {
			findings = append(findings, r.finding(decision.SensitiveData, call.Name, "", "the name of the called tool holds sensitive data"))
			continue
		}
		permitted := r.permittedIn(&call)
		visitMatches(ctx, r.detector, call.Arguments, func(pointer string, match *sensitive.Match) bool {
			value := scriptValue{script: call.Path, value: match.Value}
			switch {
			case permitted.covers(pointer, match):
				passed[value] = passed[value] || call.InScript
			case call.InScript || !passed[value]:
				findings = append(findings, r.carriedFinding(&call, pointer, match))
				return false
			}
			return true
		})
	}
	slices.Reverse(findings)
	return findings
}

func (r *redaction) carriedFinding(call *tool.Call, pointer string, match *sensitive.Match) decision.Finding {
	return r.finding(decision.SensitiveData, call.Name, pointer,
		"in the call to %s, %s sensitive data (%s); leave it out or name it by its variable or file, unless the user lists the tool in redaction.tools",
		tool.Quoted(call.Name), argumentWithVerb(pointer, "holds", "hold"), match.Kind)
}

// visitMatches shows visit what a detector finds in arguments, until it returns false.
func visitMatches(ctx context.Context, detector *sensitive.Detector, arguments tree, visit func(pointer string, match *sensitive.Match) bool) {
	walk := textWalk{visit: func(at *textWalk, key, text string) bool {
		for _, match := range detector.FindUnder(key, text) {
			if !visit(at.pointer(), &match) {
				return false
			}
		}
		return ctx.Err() == nil
	}}
	walk.value("", arguments)
}

// A textWalk visits every key, string and number of a value, until visit returns false.
// A key is visited at its object, so that no pointer to it spells it out.
type textWalk struct {
	visit func(at *textWalk, key, text string) bool
	steps []string
	// joined is the pointer for steps, or empty. It is built once, however many matches a text has.
	joined string
}

func (w *textWalk) pointer() string {
	if w.joined == "" {
		var pointer []byte
		for _, step := range w.steps {
			pointer = append(pointer, strictjson.Step(step)...)
		}
		w.joined = string(pointer)
	}
	return w.joined
}

// value walks what stands under key, which a list passes on to its entries.
func (w *textWalk) value(key string, value tree) bool {
	switch value := value.(type) {
	case object:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if !w.visit(w, "", name) || !w.below(name, name, value[name]) {
				return false
			}
		}
	case []tree:
		for i, entry := range value {
			if !w.below(strconv.Itoa(i), key, entry) {
				return false
			}
		}
	default:
		if text, isScalar := scalarText(value); isScalar {
			return w.visit(w, key, text)
		}
	}
	return true
}

func (w *textWalk) below(step, key string, value tree) bool {
	w.steps = append(w.steps, step)
	w.joined = ""
	goesOn := w.value(key, value)
	w.steps = w.steps[:len(w.steps)-1]
	w.joined = ""
	return goesOn
}
