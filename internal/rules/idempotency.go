package rules

import (
	"context"
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	defaultDeadline = time.Minute
	defaultKeep     = 24 * time.Hour
)

var idempotencyPolicy = policy{
	name:         "idempotency",
	about:        "Runs a call at most once.",
	block:        blockOf(newIdempotency),
	mainKeys:     "tools",
	noExceptions: true,
}

type idempotencySettings struct {
	Entry
	Tools packfile.Map[keySettings] `key:"tools" about:"The tools whose calls run at most once, by name or pattern."`
}

type keySettings struct {
	Entry
	Key                packfile.At[string]        `key:"key" about:"The argument that holds the key. Without it, the arguments are the key."`
	Ignore             []packfile.At[string]      `key:"ignore" about:"Arguments that may differ between tries."`
	Deadline           packfile.At[time.Duration] `key:"deadline" about:"When a call with no answer becomes unknown. By default, 60s."`
	Keep               packfile.At[time.Duration] `key:"keep" about:"How long a call is remembered. By default 24h, and required with no key."`
	NotRunWhen         packfile.At[string]        `key:"not_run_when" about:"A CEL condition over status and result, for errors that prove that nothing ran."`
	UpstreamIdempotent bool                       `key:"upstream_idempotent" about:"The handler honours the key itself, so an unknown call may run again."`
}

// idempotency gives calls their keys.
type idempotency struct {
	info     Info
	tools    toolTable[*keyEntry]
	enforced *source // any one entry that is not in shadow; nil if there is none
}

// A keyEntry is one entry of "tools".
type keyEntry struct {
	source
	template   tool.Key // what the keys of all its calls share
	keyName    string
	key        []field // none if the arguments are the key
	volatile   []field // the key, and what is ignored
	notRunWhen *notRunCondition
}

func newIdempotency(l *Loader, settings *idempotencySettings) Rule {
	p := &l.chain.idempotency
	for _, entry := range settings.Tools {
		p.add(l, entry.Key, &entry.Value)
	}
	return p
}

func (p *idempotency) add(l *Loader, pattern packfile.At[string], written *keySettings) {
	entry := &keyEntry{
		source:     l.source(written.Entry),
		keyName:    written.Key.Value,
		notRunWhen: l.notRunCondition(written.NotRunWhen),
		template: tool.Key{
			Deadline:           l.duration(written.Deadline, defaultDeadline),
			Keep:               l.duration(written.Keep, defaultKeep),
			UpstreamIdempotent: written.UpstreamIdempotent,
		},
	}
	if written.Key.IsSet() {
		entry.key = l.plainFields([]packfile.At[string]{written.Key})
	} else {
		l.checkKeyless(pattern.Position, written)
	}
	entry.volatile = slices.Concat(entry.key, l.plainFields(written.Ignore))
	p.tools.add(l.calledPattern(pattern), entry)

	paths := append(slices.Clip(written.Ignore), written.Key)
	p.info.listStateful(entry.source, "key of", paths, pattern)
	p.info.Listed[len(p.info.Listed)-1].replays = true
	if !entry.shadow {
		p.enforced = &entry.source
		p.info.NeedsPeople = true
		p.info.require(decision.StageResult, &entry.source)
	}
}

// checkKeyless checks an entry whose calls are told apart by their arguments alone.
func (l *Loader) checkKeyless(at packfile.Position, written *keySettings) {
	if !written.Keep.IsSet() {
		l.File.Errorf(at, "with no key, equal arguments count as one call; say for how long with keep, such as keep: 10m")
	}
	if written.UpstreamIdempotent {
		l.File.Warnf(at, "with no key for the handler to honour, upstream_idempotent runs an unknown call again unless the handler ignores equal arguments")
	}
}

func (p *idempotency) Info() Info { return p.info }

func (p *idempotency) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	if p.enforced != nil {
		outcome.Report(p.enforced.checkResumption(in)...)
	}
	for call := range callsOf(ctx, in) {
		for entry := range p.tools.forCall(call) {
			outcome.Report(entry.judge(in, call, &outcome.Needs)...)
		}
	}
	return outcome
}

// judge returns its objections to a call. If it has none, and is enforced, it adds the call's key to needs.
func (e *keyEntry) judge(in *tool.Input, call *tool.Call, needs *tool.Needs) []decision.Finding {
	if objections := e.checkStateful(in, call); objections != nil {
		return objections
	}
	if call.InScript {
		return []decision.Finding{e.finding(decision.UnsupportedBody, call.Name, "",
			"a call to %s runs at most once, and a script would hide its result; make the call directly", tool.Quoted(call.Name))}
	}
	key, objections := e.keyOf(call)
	if objections != nil {
		return objections
	}
	objections = e.checkResultIsSeen(in, call.Name)
	if objections != nil || e.shadow {
		return objections
	}
	needs.Keys = append(needs.Keys, key)
	needs.Result = true
	needs.HoldResult = true
	needs.ErrorBodies = needs.ErrorBodies || e.notRunWhen != nil
	return nil
}

// keyOf returns a call's key. Even beside an objection, that has the digest of the arguments.
func (e *keyEntry) keyOf(call *tool.Call) (tool.Key, []decision.Finding) {
	key := e.template
	key.Source = e.forLedger(call.Name)
	key.Digest = digestOf(call.Arguments, e.volatile)
	if e.key == nil {
		return key, nil
	}
	values, objections := e.lookUp(e.key, call)
	if objections != nil {
		return key, objections
	}
	if len(values) == 1 {
		key.Value = keyText(values[0].value)
	}
	if strings.TrimSpace(key.Value) != "" {
		return key, nil
	}
	return key, []decision.Finding{e.finding(decision.MissingIdempotencyKey, call.Name, "",
		"a call to %s needs the argument %s: a text that is new for each action, and the same for its retries", tool.Quoted(call.Name), e.keyName)}
}

// keyText is a key as the ledger stores it, or "" for a value that cannot be one.
func keyText(value tree) string {
	switch value := value.(type) {
	case string:
		return strings.Clone(value)
	case json.Number:
		exact, _ := new(big.Rat).SetString(string(value)) // so that 42.0 is 42
		return exact.RatString()
	default:
		return ""
	}
}

// volatileFields lists the fields that may differ between two tries of one call.
func (p *idempotency) volatileFields(call *tool.Call) []field {
	var fields []field
	for entry := range p.tools.forCall(call) {
		if !entry.shadow {
			fields = append(fields, entry.volatile...)
		}
	}
	return fields
}

// Keys are those that a call would have had, if it had not been blocked.
func (c *Chain) Keys(call *tool.Call, caller *tool.Caller) []tool.Key {
	if c.layers != nil {
		return c.layers.keys(call, caller)
	}
	var keys []tool.Key
	for entry := range c.idempotency.tools.forCall(call) {
		if !entry.shadow {
			key, _ := entry.keyOf(call)
			keys = append(keys, key)
		}
	}
	return keys
}

// HasKeys reports whether any tool's calls get a key.
func (c *Chain) HasKeys() bool { return c.idempotency.enforced != nil }
