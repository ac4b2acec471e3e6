package protocol

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/anthropic"
	"toolgate.example/toolgate/internal/protocol/bedrock"
	"toolgate.example/toolgate/internal/protocol/history"
	"toolgate.example/toolgate/internal/protocol/openai"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// ReadConversation reads the history of a request to a model, which was sent to a path in its normal form.
func ReadConversation(request *Request, normalPath string) *tool.Conversation {
	offersStandIn := false
	isStored := StoredSources(normalPath) != nil
	conversation := &tool.Conversation{}
	for i := range request.Tools {
		offered := &request.Tools[i]
		isHostedShell := offered.Name == tool.BuiltinPrefix+"shell" && !offered.SeenWhenCalled
		conversation.MayGrow = conversation.MayGrow || isHostedShell || tool.VendorRuns(offered.Name)
		isStored = isStored || strings.HasPrefix(offered.Name, tool.StoredPrefix)
		offersStandIn = offersStandIn || offered.Name == StandInName || offered.CalledAs == StandInName
	}
	conversation.Entries = history.Read(request.Body, history.Options{
		Client:      &request.Client,
		InNamespace: openai.InNamespace,
		IsStandIn: func(name string, call wire.Value) bool {
			isNamedSo := name == StandInName || (name == repairedName && isRepairedStandIn(call))
			return isNamedSo && !offersStandIn
		},
	})
	unseen := tool.Entry{Kind: tool.EntryUnseen}
	switch {
	case isStored:
		unseen.Origin = history.KeptHistory
	case conversation.MayGrow && !showsVendorsSteps(request):
		unseen.Origin = history.VendorTool
	default:
		return conversation
	}
	conversation.Entries = slices.Insert(conversation.Entries, 0, unseen)
	return conversation
}

// showsVendorsSteps reports whether a response will show each run of a vendor's
// tool ahead of the calls that follow it. Other APIs tell of a search afterwards, or never.
func showsVendorsSteps(request *Request) bool {
	isOutsideList := func(offered tool.Tool) bool {
		return tool.VendorRuns(offered.Name) && !strings.HasSuffix(offered.List, "/tools") && offered.List != "/mcp_servers"
	}
	api := request.Client.API
	hasSteps := api == (anthropic.Protocol{}).Name() || api == (bedrock.Protocol{}).Name() || wire.At(request.Body, "input").Present()
	// xAI's searches have the shape of calls to the client's tools.
	searchesX := slices.ContainsFunc(request.Tools, func(offered tool.Tool) bool { return offered.Name == tool.BuiltinPrefix+"x_search" })
	return hasSteps && !searchesX && !slices.ContainsFunc(request.Tools, isOutsideList)
}

// UntrustedSince names what the model has read for this response beside its request, or is empty.
func (r *Response) UntrustedSince() string {
	if r.vendor.Ran {
		return history.VendorTool
	}
	return ""
}
