package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/flow"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/patterns"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// dataFlowKey names what data-flow keeps of a request.
const dataFlowKey = "data-flow"

// keep digests a request's conversation, unless nothing in its answer could be objected to.
func (d *dataFlow) keep(ctx context.Context, in *tool.Input) []tool.Keep {
	if d.strictest == nil {
		return nil
	}
	conversation := in.Conversation()
	if conversation == nil {
		return nil
	}
	isUntrusted := func(entry tool.Entry) bool { return d.isUntrusted(ctx, &entry) }
	if !conversation.MayGrow && !slices.ContainsFunc(conversation.Entries, isUntrusted) {
		return nil
	}
	sources := &flow.Sources{}
	for i := range conversation.Entries {
		d.digest(ctx, sources, &conversation.Entries[i])
	}
	sources.Finish()
	expected := d.strictestOffered(in)
	by := cmp.Or(expected, d.strictest).withoutMessage().withAction("block")
	return []tool.Keep{{Source: by.forLedger(""), Key: dataFlowKey, Digest: sources, Optional: expected == nil}}
}

// strictestOffered returns an entry for a tool that the model can be expected to call, enforced if any is, or nil.
func (d *dataFlow) strictestOffered(in *tool.Input) (strictest *flowTool) {
	for i := range in.Tools {
		offered := &in.Tools[i]
		bringsOthers := d.scripts.has(offered.Name, offered.OtherNames) || strings.HasPrefix(offered.Name, tool.StoredPrefix)
		if bringsOthers {
			return d.strictest
		}
		for entry := range d.tools.matching(offered.Name, offered.OtherNames) {
			if !entry.shadow {
				return entry
			}
			strictest = entry
		}
	}
	return strictest
}

func (d *dataFlow) isUntrusted(ctx context.Context, entry *tool.Entry) bool {
	switch entry.Kind {
	case tool.EntrySystem, tool.EntryModel, tool.EntryCall:
		return false
	case tool.EntryUser:
		isNotUser := func(text tool.Text) bool { return matchesAny(ctx, &d.notUser, text.String()) }
		return d.notUser.Len() > 0 && slices.ContainsFunc(entry.Texts, isNotUser)
	case tool.EntryResult:
		return !d.trustedResults.covers(entry.Call.Name)
	default:
		return true
	}
}

func matchesAny(ctx context.Context, set *patterns.Set, text string) bool {
	if set.Len() == 0 {
		return false
	}
	for range set.Matching(ctx, text) {
		return true
	}
	return false
}

// digest leaves texts as JSON where it can, since most answers never need them decoded.
func (d *dataFlow) digest(ctx context.Context, sources *flow.Sources, entry *tool.Entry) {
	switch entry.Kind {
	case tool.EntryModel:
	case tool.EntryCall:
		sources.AddCall(entry.Call.Arguments.Raw)
	case tool.EntrySystem:
		for _, text := range entry.Texts {
			sources.AddSystem(text.Raw)
		}
	case tool.EntryUser:
		for _, text := range entry.Texts {
			d.digestUser(ctx, sources, text.String())
		}
	case tool.EntryResult:
		d.digestResult(sources, entry)
	default:
		origin := entry.Origin
		if entry.Call != nil {
			origin = resultOf(entry.Call)
			sources.AddCall(entry.Call.Arguments.Raw)
		}
		sources.AddUntrusted(origin, "")
		for _, text := range entry.Texts {
			sources.AddUntrusted(origin, text.String())
		}
	}
}

func (d *dataFlow) digestUser(ctx context.Context, sources *flow.Sources, text string) {
	if matchesAny(ctx, &d.notUser, text) {
		sources.AddUntrusted("a message that the user did not write", text)
		return
	}
	sources.AddUser(text)
}

func resultOf(call *tool.PastCall) string { return "a result of " + tool.Quoted(call.Name) }

func (d *dataFlow) digestResult(sources *flow.Sources, entry *tool.Entry) {
	if d.trustedResults.covers(entry.Call.Name) {
		for _, text := range entry.Texts {
			sources.AddResult(text.Raw)
		}
		return
	}
	var paths []string
	for i := range d.trustedFields {
		if d.trustedFields[i].tools.covers(entry.Call.Name) {
			paths = append(paths, d.trustedFields[i].paths...)
		}
	}
	origin := resultOf(entry.Call)
	sources.AddUntrusted(origin, "")
	for _, text := range entry.Texts {
		result := text.Raw
		hidesLinks := hasEscape(result, `\`, "/") || hasEscape(result, `\u`, "00")
		if len(paths) > 0 || hidesLinks {
			result = text.String()
		}
		sources.AddUntrusted(origin, result)
		addFields(sources, result, paths, maxWrappers)
	}
}

// resultFields is one entry of "trusted_fields".
type resultFields struct {
	tools permit
	paths []string // for gjson
}

func (l *Loader) resultFields(name packfile.At[string], paths texts) resultFields {
	if len(paths) == 0 {
		l.File.Errorf(name.Position, `name the trusted fields, such as ["#.id"], or remove this entry`)
	}
	l.fields(paths)
	entry := resultFields{tools: l.trustedTools(name)}
	for _, written := range paths {
		// To gjson, a final # is the length of a list.
		path := strings.TrimSuffix(written.Value, "."+eachEntry)
		if path == eachEntry {
			path = eachEntry + ".@this"
		}
		entry.paths = append(entry.paths, path)
	}
	return entry
}

// wrapperKeys are where clients put a result when the API takes only an object, as Gemini's does.
var wrapperKeys = []string{"output", "result", "content", "return_value"}

// maxWrappers is how many wrappers round a result are opened.
const maxWrappers = 2

// unwrapped returns the value, or the text, under an object's lone wrapper key. Otherwise it is empty.
func unwrapped(result string) string {
	var inner string
	keys := 0
	gjson.Parse(result).ForEach(func(key, value gjson.Result) bool {
		keys++
		if !slices.Contains(wrapperKeys, key.Str) || keys > 1 {
			inner = ""
			return false
		}
		inner = value.String()
		return true
	})
	return inner
}

// addFields goes by a path exactly, unlike [fieldValues], since what it finds is trusted.
func addFields(sources *flow.Sources, result string, paths []string, wrappers int) {
	if len(paths) == 0 {
		return
	}
	if _, err := strictjson.ParseString(result); err != nil {
		return
	}
	for _, path := range paths {
		addScalars(sources, gjson.Get(result, path))
	}
	if inner := unwrapped(result); inner != "" && wrappers > 0 {
		addFields(sources, inner, paths, wrappers-1)
	}
}

func addScalars(sources *flow.Sources, found gjson.Result) {
	switch {
	case found.IsArray():
		for _, entry := range found.Array() {
			addScalars(sources, entry)
		}
	case found.Type == gjson.String:
		sources.AddField(found.Str)
	case found.Type == gjson.Number:
		sources.AddField(found.Raw)
	}
}

// hasEscape reports whether text holds start and then end. It searches for the
// end, since source code in JSON is full of backslashes.
func hasEscape(text, start, end string) bool {
	for from := 0; ; from++ {
		skipped := strings.Index(text[from:], end)
		if skipped < 0 {
			return false
		}
		from += skipped
		if strings.HasSuffix(text[:from], start) {
			return true
		}
	}
}
