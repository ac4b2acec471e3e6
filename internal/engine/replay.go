package engine

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Replay decides a recorded entry again, as of its time. The same rules run as
// for a live message, and are told what a recording lacks. So it asks no
// validator or key server, and touches no store.
func (e *Engine) Replay(ctx context.Context, entry *recording.Entry) (recording.Replayed, error) {
	input, err := restoreInput(entry)
	if err != nil {
		return recording.Replayed{}, err
	}
	s := &subject{id: entry.ID, input: input, recorded: true, target: pack.NewTarget(entry.Host, entry.Path)}
	var replayed recording.Replayed
	replayed.Open = e.prepareReplay(ctx, s, entry)

	judged := e.evaluate(ctx, s)
	d := decision.Decision{Findings: judged.Findings}
	setVerdict(&d)
	replayed.Outcome = recording.Outcome{Verdict: d.Verdict, ShadowVerdict: d.ShadowVerdict, Code: d.Code}
	if cause := tool.Cause(d.Findings); cause != nil {
		replayed.Finding = *cause
	}
	if s.pack == nil || s.unread {
		return replayed, nil
	}
	if d.Allowed() {
		replayed.Awaits = replayAwaits(s.pack, entry)
		replayed.StoredTools = judged.ReliesOnStoredTools(&s.input)
	}
	if !replayed.Outcome.Equals(entry.Outcome) {
		replayed.Open = explainingGap(s, &judged, entry, replayed.Outcome)
	}
	if d.Allowed() && mayLackItems(s.pack, entry) {
		replayed.Open = cmp.Or(replayed.Open, recording.Items)
	}
	return replayed, nil
}

func judgesItems(p *pack.Pack) bool {
	return max(p.Chain().ListingMode(tool.KindResource), p.Chain().ListingMode(tool.KindPrompt)) != rules.Ignores
}

// mayLackItems reports whether an entry of an earlier format may be a request for an item that the pack judges.
func mayLackItems(p *pack.Pack, entry *recording.Entry) bool {
	isKnown := entry.IsResponse() || entry.Lists || entry.Prompts || len(entry.Calls)+len(entry.Tools) > 0
	mayBeRPC := entry.AnswersHaveIDs || entry.Version == recording.FirstVersion
	return entry.Version < recording.ItemsVersion && !isKnown && mayBeRPC && entry.Method != http.MethodGet && judgesItems(p)
}

// prepareReplay is prepare for a recorded entry. It returns a gap if this pack
// would read the body in another way than it was recorded.
func (e *Engine) prepareReplay(ctx context.Context, s *subject, entry *recording.Entry) recording.Gap {
	route := e.route(s, restoreRequest(entry))
	if s.pack == nil || s.unread {
		return ""
	}
	if entry.IsResponse() {
		planRecordedPart(s, route)
	} else if string(route.API) != entry.Route {
		s.unread = true
		return recording.Bodies
	}
	s.input.Caller, s.identityErr = restoreCaller(ctx, s.pack, entry)
	s.readErr = restoreReadError(&s.input, entry, route)
	if entry.Editable {
		s.editor = recordedEditor(s.input.Message)
	}
	return ""
}

// planRecordedPart decides whether a part of a response would be read, and whether it would be held.
func planRecordedPart(s *subject, route pack.Route) {
	stage := s.input.Stage
	mode := stageMode(s)
	if len(s.input.Items) > 0 {
		mode = s.pack.Chain().ListingMode(s.input.Items[0].Kind)
	} else if stage == decision.StageListing && len(s.input.Tools) > 0 {
		mode = s.pack.Chain().ListingMode(tool.KindTool)
	}
	answersCall := route.IsCall() && stage == decision.StageProposal
	s.unread = answersCall || mode == rules.Ignores
	if stage == decision.StageListing {
		mode = messageMode(s.pack)
	}
	s.shadow = s.shadow || mode != rules.Enforces || onlyWatchesTools(s.pack, stage, &s.input.Message)
}

// replayAwaits is the stage of the response that a recording should have, for this pack.
func replayAwaits(p *pack.Pack, entry *recording.Entry) decision.Stage {
	stage := awaitedStage(p, entry)
	// The first format has responses only where its pack could not work without them.
	if entry.Version == recording.FirstVersion && !p.Chain().Requires(stage) {
		return ""
	}
	return stage
}

// nameCodes are those that a tool's name and its caller decide, whatever the arguments.
var nameCodes = []decision.Code{decision.UndeclaredTool, decision.DeniedTool, decision.MissingScope}

// explainingGap says why an outcome that differs from the recorded one may still be no change, or returns "".
func explainingGap(s *subject, judged *judgement, entry *recording.Entry, now recording.Outcome) recording.Gap {
	lacksToken := s.input.Caller.ID == "" && entry.Caller.NoIssuer && s.pack.VerifiesTokens()
	if lacksToken && (now.Code == decision.Unauthenticated || now.Code == decision.ConditionFailed) {
		return recording.Tokens
	}
	if slices.ContainsFunc(s.input.Names(), s.pack.Chain().NeedsWholeURL) {
		return recording.Addresses
	}
	isCut := slices.ContainsFunc(entry.Items, func(item recording.Item) bool { return item.IsCut })
	if isCut && s.pack.Chain().ListingMode(tool.KindResource) != rules.Ignores {
		return recording.URIs
	}

	was := entry.Outcome
	if was.RestsOn == recording.Values && !slices.Contains(nameCodes, now.Code) {
		return recording.Values
	}
	isNewlyBlocked := now.Verdict == decision.Block && was.Verdict != decision.Block
	isNewlyEnforced := now.Verdict == decision.Pending && was.ShadowVerdict != ""
	if was.RestsOn == "" || isNewlyBlocked || isNewlyEnforced {
		return ""
	}
	mode := modeOfGap(s, &judged.Needs, was.RestsOn)
	if mode == rules.Enforces || (mode == rules.Watches && was.Verdict == decision.Allow) {
		return was.RestsOn
	}
	return ""
}

// modeOfGap says how closely the rules would have looked at a fact that the recording lacks.
func modeOfGap(s *subject, needs *tool.Needs, gap recording.Gap) rules.StageMode {
	switch {
	case gap != recording.State:
		return s.pack.Chain().ModeOf(tool.Fact(gap), &s.input)
	case !needs.IsEmpty():
		return rules.Enforces
	case len(needs.ShadowBudgets) > 0:
		return max(rules.Watches, s.pack.Chain().Memory().ModeFor(&s.input))
	}
	return s.pack.Chain().Memory().ModeFor(&s.input)
}
