package engine

import (
	"context"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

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
