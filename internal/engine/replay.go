package engine

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/strictjson"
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

// restoreRequest gives as much of a request as routing reads.
func restoreRequest(entry *recording.Entry) *Request {
	request := &Request{
		Method: entry.Method,
		Pack:   entry.Pack,
		Transport: Transport{
			Dispatch:       entry.Via == recording.ViaDispatch,
			HidesResponses: entry.Via == recording.ViaForwardAuth,
			AnyHost:        entry.AnyHost,
			OwnTools:       entry.OwnTools,
		},
	}
	hadBody := len(entry.Tools) > 0 || len(entry.Calls) > 0 || len(entry.Items) > 0 || entry.Unreadable != ""
	if hadBody {
		request.Delivery = httpbody.Withheld
	}
	return request
}

// restoreInput gives the rules what they saw.
func restoreInput(entry *recording.Entry) (tool.Input, error) {
	in := tool.Input{
		Stage:             entry.Stage,
		Now:               entry.Time,
		SeesProposals:     entry.SeesProposals,
		StoredTools:       entry.StoredTools,
		ResultUnavailable: entry.Unseen,
		Lacks:             recording.Lacks,
		Message: tool.Message{
			Prompts:        entry.Prompts,
			Lists:          entry.Lists,
			ListsItems:     entry.ListsItems,
			Batch:          entry.Batch,
			Resumes:        entry.Resumes,
			AnswersHaveIDs: answersHaveIDs(entry),
		},
	}
	if entry.Outcome.RestsOn == recording.Values {
		in.Lacks = append(slices.Clip(in.Lacks), tool.FactValues)
	}
	for _, recorded := range entry.Tools {
		restored := protocol.RecordedTool(recorded.Name, recorded.Path, string(recorded.Definition))
		restored.OtherNames = recorded.OtherNames
		in.Tools = append(in.Tools, restored)
	}
	for _, item := range entry.Items {
		in.Items = append(in.Items, tool.Item{Kind: item.Kind, Name: item.Name, IsTemplate: item.IsTemplate, Path: item.Path})
	}
	budget := tool.MaxArgumentValues
	for i := range entry.Calls {
		call, err := restoreCall(&entry.Calls[i], &budget)
		if err != nil {
			return in, err
		}
		in.Calls = append(in.Calls, call)
	}
	return in, nil
}

// answersHaveIDs goes, in the first format, by where a call stood: only JSON-RPC has one under "params".
func answersHaveIDs(entry *recording.Entry) bool {
	if entry.Version > recording.FirstVersion {
		return entry.AnswersHaveIDs
	}
	return slices.ContainsFunc(entry.Calls, func(call recording.Call) bool { return strings.HasSuffix(call.Path, "/params") })
}

// restoreCall takes the values of the arguments from budget.
func restoreCall(recorded *recording.Call, budget *int) (tool.Call, error) {
	arguments, err := strictjson.Parse(recorded.Arguments)
	if err != nil {
		return tool.Call{}, err
	}
	decoded, err := arguments.Decode(budget)
	if err != nil {
		return tool.Call{}, err
	}
	return tool.Call{
		Name:       recorded.Name,
		OtherNames: recorded.OtherNames,
		Path:       recorded.Path,
		JSON:       arguments.Raw,
		Arguments:  decoded,
		Broken:     recorded.Broken,
	}, nil
}

// restoreCaller applies a pack's peers and grants to the recorded caller.
func restoreCaller(ctx context.Context, p *pack.Pack, entry *recording.Entry) (tool.Caller, error) {
	if p.Baseline() != nil {
		return identifyLayers(p, func(layer *pack.Pack) (tool.Caller, error) {
			return restoreCaller(ctx, layer, entry)
		})
	}
	was := &entry.Caller
	identifier := p.Identifier()
	var caller tool.Caller
	switch {
	case was.NeedsNone:
		return caller, nil
	case was.Fault != "" && identifier.VerifiesTokens() && !entry.IsResponse():
		return caller, tool.Errorf(was.Fault, "the caller's token did not pass when it was recorded")
	case was.ID == "" || was.ID == was.Peer:
		caller, _ = identifier.Identify(ctx, identity.Evidence{Peer: was.Peer}, entry.Time) // with no token it cannot fail
	default:
		caller = identifier.Grant(tool.Caller{ID: was.ID, Scopes: was.Scopes, Groups: was.Groups})
	}
	if caller.ID == "" && p.RequiresIdentity() && !entry.IsResponse() {
		return caller, errNoIdentity
	}
	return caller, nil
}

// restoreReadError also names the call on a rest route as this pack does.
func restoreReadError(in *tool.Input, entry *recording.Entry, route pack.Route) error {
	if entry.Unreadable != "" {
		return tool.Errorf(entry.Unreadable, "the body could not be read when it was recorded")
	}
	if route.API == pack.REST && len(in.Calls) == 1 {
		in.Calls[0].Name = route.Tool
	}
	return route.Err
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
