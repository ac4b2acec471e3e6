package rules

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

const (
	historyVariable = "history"
	// pastCallSize is what a pastCall takes beside its texts.
	pastCallSize = 40
)

// A history is the calls of a conversation, as they are kept while the model answers.
type history struct {
	calls []pastCall
	// unseen, if set, names a part of the conversation that the request does not show.
	unseen string
}

type pastCall struct {
	name      string
	arguments string // empty unless a condition reads them
	ok        bool
}

// Size implements tool.Digest.
func (h *history) Size() int {
	size := 0
	for _, call := range h.calls {
		size += pastCallSize + len(call.name) + len(call.arguments)
	}
	return size
}

// A historyKeeper keeps a request's history for the conditions of one rule.
type historyKeeper struct {
	chain   *Chain
	readers toolTable[*historyReader]
	all     []*historyReader
}

// A historyReader is a condition that reads the history, for some tools.
type historyReader struct {
	*condition
	source source
	// applies reports whether it will judge the proposals for a request. nil stands for always.
	applies func(*tool.Input) bool
}

// add does nothing unless the reader's condition reads the history.
func (k *historyKeeper) add(l *Loader, pattern packfile.At[string], reader *historyReader, info *Info) {
	if reader.condition == nil || !reader.readsHistory {
		return
	}
	k.chain = l.chain
	k.readers.add(Unescape(pattern.Value), reader)
	k.all = append(k.all, reader)
	info.Reads = append(info.Reads, readOf(tool.FactConversation, reader.source, "history in the condition for", pattern))
}

// keep returns what must be kept of a request, if the model could call a tool whose condition reads the history.
func (k *historyKeeper) keep(in *tool.Input) []tool.Keep {
	if len(k.all) == 0 || in.Conversant == nil {
		return nil
	}
	var strictest *historyReader
	withArguments := false
	for _, reader := range k.readersFor(in) {
		if reader.applies != nil && !reader.applies(in) {
			continue
		}
		withArguments = withArguments || reader.readsPastArguments
		if strictest == nil || strictest.source.shadow {
			strictest = reader
		}
	}
	if strictest == nil || in.Conversation() == nil {
		return nil
	}
	by := strictest.source.withAction("block")
	digest := k.chain.historyOf(in.Conversation(), withArguments)
	return []tool.Keep{{Source: by.forLedger(""), Key: historyKey(&by), Digest: digest}}
}

func historyKey(by *source) string { return by.policy + " history" }

// readersFor returns the readers for the tools on offer. A script can call any tool.
func (k *historyKeeper) readersFor(in *tool.Input) []*historyReader {
	var readers []*historyReader
	for i := range in.Tools {
		offered := &in.Tools[i]
		if k.chain.scripts.has(offered.Name, offered.OtherNames) {
			return k.all
		}
		readers = slices.AppendSeq(readers, k.readers.matching(offered.Name, offered.OtherNames))
	}
	return readers
}

// historyOf copies a conversation's calls, each followed by those in its script.
func (c *Chain) historyOf(conversation *tool.Conversation, withArguments bool) *history {
	h := &history{}
	add := func(name string, arguments func() string, ok bool) {
		past := pastCall{name: strings.Clone(name), ok: ok}
		if withArguments {
			past.arguments = strings.Clone(arguments())
		}
		h.calls = append(h.calls, past)
	}
	isAdded := map[*tool.PastCall]bool{}
	for _, entry := range conversation.Entries {
		if entry.Kind == tool.EntryUnseen {
			return &history{unseen: entry.Origin}
		}
		call := entry.Call
		if call == nil || isAdded[call] {
			continue
		}
		isAdded[call] = true
		add(call.Name, call.Arguments.String, call.OK())
		for _, inner := range c.pastInnerCalls(call) {
			add(inner.Name, func() string { return inner.JSON }, false) // it has no result of its own
		}
	}
	return h
}

// pastInnerCalls returns the calls in a script. One that cannot be read was refused, and made none.
func (c *Chain) pastInnerCalls(past *tool.PastCall) []tool.Call {
	if !c.scripts.has(past.Name, past.OtherNames) {
		return nil
	}
	arguments, isRead := decodePastArguments(past.Arguments.String())
	if !isRead {
		return nil
	}
	inner, _ := c.readScripts(&tool.Call{Name: past.Name, OtherNames: past.OtherNames, Arguments: arguments})
	return inner
}

// decodePastArguments takes text that is no object for the input of a free-form tool.
func decodePastArguments(text string) (tree, bool) {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" || trimmed == "null" {
		return object{}, true
	}
	if !strings.HasPrefix(trimmed, "{") {
		return object{freeFormField: text}, true
	}
	parsed, err := strictjson.Parse([]byte(text))
	if err != nil {
		return nil, false
	}
	budget := tool.MaxArgumentValues
	decoded, err := parsed.Decode(&budget)
	return decoded, err == nil
}

// historyFor returns the value of the variable or, if it is not wholly known, the reason.
func (c *condition) historyFor(by *source, in *tool.Input) (calls []tree, whyUnknown string) {
	if !c.readsHistory {
		return nil, ""
	}
	h, isKept := in.Digest(historyKey(by)).(*history)
	switch {
	case !isKept && in.IsRequest():
		return nil, "it reads history, and a call on MCP or a direct call has no conversation; apply it to the model's traffic"
	case !isKept:
		return nil, "it reads history, and no conversation came with a request that offers this tool; send both in the request that the model answers"
	case h.unseen != "":
		return nil, "it reads history, and the request does not show all of the conversation (" + h.unseen + "); send the whole of it"
	}
	calls = make([]tree, len(h.calls))
	for i, past := range h.calls {
		entry := object{"tool": past.name, "ok": past.ok}
		if c.readsPastArguments {
			entry["args"] = pastArgumentsForCEL(past.arguments)
		}
		calls[i] = entry
	}
	return calls, ""
}

// pastArgumentsForCEL makes arguments that cannot be read an error, for a condition that comes to look at them.
func pastArgumentsForCEL(text string) tree {
	arguments, isRead := decodePastArguments(text)
	if !isRead {
		return types.NewErr("unreadable arguments")
	}
	return forCEL(arguments)
}
