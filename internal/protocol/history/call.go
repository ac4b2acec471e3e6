package history

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// A call is a [tool.PastCall] with what its result's entry depends on.
type call struct {
	tool.PastCall
	calledAs    string
	vendorRuns  bool
	isStandIn   bool
	isAmbiguous bool // its id or its name could mean another call too
}

// readCall reads an object with a function's name and arguments.
func (r *reader) readCall(id string, object wire.Value) {
	name := r.Get(object, "name").Text()
	made := &call{calledAs: name, isStandIn: r.options.IsStandIn(name, object)}
	made.ID = id
	made.Name = name
	made.Arguments.Value = r.first(object, "arguments", "input", "args", "parameters")
	switch r.Get(object, "type").Text() {
	case "server_tool_use":
		made.Name = tool.BuiltinName(name)
		made.vendorRuns = true
	case "mcp_tool_use":
		made.Name = tool.MCPPrefix + r.Get(object, "server_name").Text()
		made.vendorRuns = true
	}
	if toolset := r.Get(object, "toolset_name").Text(); toolset != "" {
		made.Name = tool.BuiltinName(strings.TrimSuffix(toolset, "_toolset") + "_toolset")
		made.OtherNames = []string{name}
	}
	r.addCall(made)
}

// readCallItem reads a typed call of Responses or Interactions.
func (r *reader) readCallItem(kind string, object wire.Value) {
	item, clientRuns := r.ReadItem(object)
	if !clientRuns {
		r.readVendorsCallItem(kind, object)
		return
	}
	made := &call{calledAs: item.Name, isStandIn: r.options.IsStandIn(item.Name, object)}
	made.ID = item.ID
	made.Name = item.Name
	made.Arguments.Value = item.Arguments
	if item.Builtin {
		environment := r.Dig(object, "environment", "type").Text()
		made.vendorRuns = environment != "" && environment != "local"
	} else {
		made.Name, made.OtherNames = r.options.InNamespace(r.Get(object, "namespace").Text(), item.Name)
	}
	r.addCall(made)
}

// readVendorsCallItem reads an item that is both the call and, shown or not, its result.
func (r *reader) readVendorsCallItem(kind string, object wire.Value) {
	made := &call{vendorRuns: true}
	made.ID = r.first(object, "call_id", "id").Text()
	made.Name = tool.BuiltinName(strings.TrimSuffix(kind, "_call"))
	if kind == "mcp_call" {
		made.Name = tool.MCPPrefix + r.Get(object, "server_label").Text()
	}
	made.Arguments.Value = r.first(object, "arguments", "action")
	made.Answered = true
	made.Failed = r.isMarkedFailed(object) || r.Get(object, "error").Present()
	r.addCall(made)
	shown := appendText(nil, r.first(object, "output", "outputs", "results", "action"))
	r.entries = append(r.entries, tool.Entry{Origin: VendorTool, Call: &made.PastCall, Texts: shown})
}

func (r *reader) addCall(made *call) {
	r.nameAsOffered(made)
	r.calls.add(made)
	if made.isStandIn {
		r.entries = append(r.entries, tool.Entry{Kind: tool.EntryModel, Texts: appendText(nil, made.Arguments.Value)})
		return
	}
	r.entries = append(r.entries, tool.Entry{Kind: tool.EntryCall, Call: &made.PastCall})
}

// nameAsOffered gives a call the names that it had as a proposal.
func (r *reader) nameAsOffered(made *call) {
	client := r.options.Client
	named := tool.Call{Name: made.Name, OtherNames: made.OtherNames}
	if offered := client.Aliases[made.Name]; len(offered) > 0 {
		named.Name = offered[0]
		named.AddOtherNames(made.Name)
		named.AddOtherNames(offered[1:min(len(offered), maxOtherTools)]...)
		made.isAmbiguous = len(offered) > 1
	}
	if kind, isBuiltin := strings.CutPrefix(named.Name, tool.BuiltinPrefix); isBuiltin {
		named.AddOtherNames(kind)
		named.AddOtherNames(client.OtherNames[named.Name]...)
	}
	made.Name = named.Name
	made.OtherNames = named.OtherNames
	made.vendorRuns = made.vendorRuns || tool.VendorRuns(made.Name)
}

// maxOtherTools bounds the names of a call that could mean many tools, so that a long history stays cheap.
const maxOtherTools = 16

// A callIndex finds the call that a result answers.
type callIndex struct {
	byID map[string]*call
	// byName has the latest turn's calls that may lack a result, for the APIs that have no ids.
	byName    map[string][]*call
	turnEnded bool
}

func (x *callIndex) add(made *call) {
	if x.byID == nil {
		x.byID = map[string]*call{}
	}
	if x.turnEnded && len(x.byName) == 1 {
		clear(x.byName)
	} else if x.turnEnded || x.byName == nil {
		x.byName = map[string][]*call{}
	}
	x.turnEnded = false
	x.byName[made.calledAs] = append(x.byName[made.calledAs], made)
	if made.ID == "" {
		return
	}
	// Some servers number each turn's calls anew, so an id is free again once it is answered.
	if earlier := x.byID[made.ID]; earlier != nil && !earlier.Answered {
		made.isAmbiguous = true
	}
	x.byID[made.ID] = made
}

func (x *callIndex) endTurn() { x.turnEnded = true }

// find returns nil unless the id and the name, either of which may be empty, mean exactly one call.
func (x *callIndex) find(id, name string) *call {
	x.endTurn()
	found := x.byID[id]
	if found == nil {
		found = x.nextNamed(name)
	}
	if found == nil || found.isAmbiguous {
		return nil
	}
	idDiffers := id != "" && found.ID != "" && id != found.ID
	isUnmatchedID := id != "" && found.ID == "" && name == ""
	nameDiffers := name != "" && name != found.calledAs && name != found.Name
	if idDiffers || isUnmatchedID || nameDiffers {
		return nil
	}
	return found
}

// nextNamed returns the turn's first call of that name with no result. No name will do if the turn called only one tool.
func (x *callIndex) nextNamed(name string) *call {
	if name == "" && len(x.byName) == 1 {
		for only := range x.byName {
			name = only
		}
	}
	waiting := x.byName[name]
	i := slices.IndexFunc(waiting, func(made *call) bool { return !made.Answered })
	if i < 0 {
		if len(waiting) > 0 {
			x.byName[name] = nil
		}
		return nil
	}
	x.byName[name] = waiting[i:]
	return waiting[i]
}
