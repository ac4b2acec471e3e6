package wire

import (
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A removal takes tools out of a request, and with them whatever a vendor would
// refuse without them: an empty list, or a choice among no tools.
type removal struct {
	grammar *Grammar
	// leaving has the tools to remove, by their paths.
	leaving map[string][]*tool.Tool
	// names has each of them under the names that no other tool has.
	names map[string]*tool.Tool
	// hasTool and hasFunction have the pointers of all that holds a tool, or a function, which stays.
	hasTool, hasFunction map[string]bool
	// keepsEmptyLists is for a request in which no list means the tools that the vendor has stored.
	keepsEmptyLists bool

	removed []*tool.Tool
	forced  *tool.Tool
}

// RemoveOffers adds to a patch what takes some tools out of a request. It
// cannot remove one that is in no list, such as a reference to a stored agent.
// forced is one of them that the request makes the model call, or nil.
func (g *Grammar) RemoveOffers(request *Request, leaves func(*tool.Tool) bool, patch *strictjson.Patch) (removed []*tool.Tool, forced *tool.Tool) {
	r := removal{
		grammar:         g,
		leaving:         map[string][]*tool.Tool{},
		names:           map[string]*tool.Tool{},
		hasTool:         map[string]bool{},
		hasFunction:     map[string]bool{},
		keepsEmptyLists: request.StoresTools,
	}
	var staying []*tool.Tool
	for i := range request.Tools {
		offered := &request.Tools[i]
		if leaves(offered) {
			r.noteLeaving(offered, patch)
		} else {
			staying = append(staying, offered)
		}
	}
	needsTool := func(needs func(Value) bool) bool { return needs(request.Body) }
	if len(staying) == 0 && slices.ContainsFunc(g.needsTool, needsTool) {
		return nil, nil
	}
	for _, offered := range staying {
		r.noteStaying(offered)
	}
	r.prune(request.Body, patch, "")
	return r.removed, r.forced
}

func (r *removal) noteLeaving(offered *tool.Tool, patch *strictjson.Patch) {
	path := offered.Path()
	patch.At(path)
	r.leaving[path] = append(r.leaving[path], offered)
	for _, name := range namesOf(offered) {
		r.names[name] = offered
	}
}

func (r *removal) noteStaying(offered *tool.Tool) {
	for _, name := range namesOf(offered) {
		delete(r.names, name)
	}
	r.keepsEmptyLists = r.keepsEmptyLists || strings.HasPrefix(offered.Name, tool.StoredPrefix)
	for path := offered.Path(); path != ""; {
		path = path[:strings.LastIndexByte(path, '/')]
		r.hasTool[path] = true
		r.hasFunction[path] = r.hasFunction[path] || offered.Definition != ""
	}
}

func namesOf(offered *tool.Tool) []string {
	return distinct(append([]string{offered.Name, offered.CalledAs}, offered.OtherNames...)...)
}

// prune completes the patch of the value at a pointer, from the tools upwards.
// It reports whether nothing of use is left of the value.
func (r *removal) prune(value Value, patch *strictjson.Patch, at string) (isSpent bool) {
	if value.IsArray() {
		return r.pruneList(value, patch, at)
	}
	return r.pruneObject(value, patch, at)
}

func (r *removal) pruneList(list Value, patch *strictjson.Patch, at string) (isSpent bool) {
	removed := 0
	left := 0
	for i, entry := range list.Elements() {
		step := strconv.Itoa(i)
		if below := patch.Below[step]; below != nil {
			below.Remove = r.takeEntry(entry, at+"/"+step) || r.prune(entry, below, at+"/"+step)
		}
		if patch.Removes(step) {
			removed++
		} else if !r.isMarker(entry) {
			left++
		}
	}
	return removed > 0 && left == 0
}

// isMarker reports whether an entry only says something about the tools before it.
func (r *removal) isMarker(entry Value) bool {
	return slices.ContainsFunc(r.grammar.markerKeys, func(key string) bool { return At(entry, key).Present() })
}

func (r *removal) pruneObject(object Value, patch *strictjson.Patch, at string) (isSpent bool) {
	kind := At(object, "type").Text()
	for _, offered := range r.leaving[at] {
		if key := keyThatOffers(object, offered); key != "" {
			patch.Child(key).Remove = true
			r.removed = append(r.removed, offered)
		}
	}
	for key, member := range object.Members() {
		below := patch.Below[key]
		if below == nil || below.Remove || !r.prune(member, below, at+"/"+key) {
			continue
		}
		if r.grammar.containerTypes[kind] {
			return true
		}
		// An item of a history must have its list, and so must a request that would inherit another.
		needsList := kind != "" || (r.keepsEmptyLists && key == "tools")
		below.Remove = member.IsObject() || (r.grammar.nonEmptyLists[key] && !needsList)
	}
	r.pruneChoices(object, patch, at)
	for key := range object.Members() {
		if !patch.Removes(key) {
			return false
		}
		isSpent = true
	}
	return isSpent
}

// takeEntry reports whether the entry at a pointer is, as a whole, a tool to remove.
func (r *removal) takeEntry(entry Value, at string) (isTaken bool) {
	for _, offered := range r.leaving[at] {
		if keyThatOffers(entry, offered) == "" {
			r.removed = append(r.removed, offered)
			isTaken = true
		}
	}
	return isTaken
}

// keyThatOffers returns the key of a vendor's tool, in an entry that may offer
// several by their keys. It is empty if the whole entry is the tool.
func keyThatOffers(entry Value, offered *tool.Tool) string {
	isKeyed := strings.HasPrefix(offered.Name, tool.BuiltinPrefix) && !At(entry, "type").Present()
	if isKeyed && len(offered.OtherNames) > 0 && At(entry, offered.OtherNames[0]).Present() {
		return offered.OtherNames[0]
	}
	return ""
}
