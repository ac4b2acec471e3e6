package wire

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// describe works out, from what was found, what the response will hold.
func (r *RequestReader) describe() {
	found := &r.Found
	found.Client.API = r.grammar.recognize(r.Source.Path, r.Source.Header).Name()
	found.StoresTools = r.grammar.storesTools(r.Source.NormalPath)
	found.Prompts = r.Source.Shape == AnyShape && r.mayPrompt()
	r.grammar.MarkSeenWhenCalled(found.Tools)
	if found.Prompts {
		streams, _ := found.Body.Get("stream")
		found.Client.Offers = len(found.Tools) > 0
		found.Client.Streams = streams.Raw == "true" || PathStreams(r.Source.Path)
		found.AliasErr = r.grammar.findAliases(found.Tools, &found.Client)
	}
	for _, finish := range r.grammar.finishes {
		finish(r)
	}
}

// recognize returns the protocol that a caller seems to speak.
func (g *Grammar) recognize(path string, header http.Header) RequestProtocol {
	path = strings.TrimSuffix(path, "/")
	for _, protocol := range g.protocols {
		if protocol.Recognizes(path, header) {
			return protocol
		}
	}
	return g.fallback
}

// mayPrompt reports whether a model may answer the request. Dressing a prompt
// up as a call does not change that.
func (r *RequestReader) mayPrompt() bool {
	return len(r.Found.Client.Requests)+len(r.Found.Calls) == 0 || r.grammar.HasPromptKey(r.Found.Body)
}

// HasPromptKey reports whether a body has a member that asks a model for an answer.
func (g *Grammar) HasPromptKey(body Value) bool {
	for _, object := range body.Objects() {
		for key := range object.Members() {
			if g.promptKeys[strictjson.Fold(key)] {
				return true
			}
		}
	}
	return false
}

// storesTools reports whether a path, in its normal form, is a collection whose
// members keep tools, or one of its members.
func (g *Grammar) storesTools(path string) bool {
	for range 2 {
		last := LastSegment(path)
		segment := strictjson.Fold(last)
		if g.storingPaths[segment] {
			return true
		}
		if g.turnPaths[segment] {
			return false
		}
		path = strings.TrimSuffix(path[:len(path)-len(last)], "/")
	}
	return false
}

// MarkSeenWhenCalled sets that field of each tool. Neighbours mostly share
// their list, and may share a long entry, so each of those is looked at once.
func (g *Grammar) MarkSeenWhenCalled(tools []tool.Tool) {
	var list string
	var isAnswered bool
	var entry entryVerdicts
	for i := range tools {
		offered := &tools[i]
		if offered.List != list {
			list = offered.List
			key, _, _ := strings.Cut(strings.TrimPrefix(list, "/"), "/")
			isAnswered = g.answeredKeys[key]
		}
		offered.SeenWhenCalled = isAnswered && offered.Name != "" && !tool.VendorRuns(offered.Name)
		if !offered.SeenWhenCalled || !strings.HasPrefix(offered.Name, tool.BuiltinPrefix) {
			continue
		}
		if isSeen := g.seenWhenCalled[offered.Name]; isSeen != nil {
			offered.SeenWhenCalled = entry.verdict(offered, isSeen)
		}
	}
}

// entryVerdicts remembers what the last entry says of each name in it.
type entryVerdicts struct {
	entry  string
	byName map[string]bool
}

func (e *entryVerdicts) verdict(offered *tool.Tool, isSeen func(*Cursor, Value) bool) bool {
	if e.byName == nil || e.entry != offered.Entry {
		*e = entryVerdicts{entry: offered.Entry, byName: map[string]bool{}}
	}
	verdict, isKnown := e.byName[offered.Name]
	if !isKnown {
		var c Cursor
		verdict = isSeen(&c, Value{Raw: offered.Entry}) && c.Err() == nil
		e.byName[offered.Name] = verdict
	}
	return verdict
}
