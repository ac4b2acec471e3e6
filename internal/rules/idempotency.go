package rules

import (
	"context"
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type idempotencySettings struct {
	Entry
	Tools packfile.Map[struct {
		Entry
		Key                packfile.At[string]        `key:"key" about:"The argument that holds the key. Without it, the arguments are the key."`
		Ignore             []packfile.At[string]      `key:"ignore" about:"Arguments that may differ between tries."`
		Deadline           packfile.At[time.Duration] `key:"deadline" about:"When a call with no answer becomes unknown. By default, 60s."`
		Keep               packfile.At[time.Duration] `key:"keep" about:"How long a call is remembered. By default 24h, and required with no key."`
		NotRunWhen         packfile.At[string]        `key:"not_run_when" about:"A CEL condition over status and result, for errors that prove that nothing ran."`
		UpstreamIdempotent bool                       `key:"upstream_idempotent" about:"The handler honours the key itself, so an unknown call may run again."`
	}] `key:"tools" about:"The tools whose calls run at most once, by name or pattern."`
}

// idempotency gives calls their keys.
type idempotency struct {
	tools    glob.Table[*keyRule]
	enforced *rule // any one entry that is not in shadow
}

type keyRule struct {
	rule
	need       tool.Key
	keyName    string
	key        []field // none if the arguments are the key
	volatile   []field // the key, and what is ignored
	notRunWhen *notRun
}

func newIdempotency(l *Loader, settings *idempotencySettings) policy {
	for _, toolName := range settings.Tools {
		written := toolName.Value
		entry := &keyRule{
			rule: l.statefulRule(written.Entry), keyName: written.Key.Value, notRunWhen: l.notRun(written.NotRunWhen),
			need: tool.Key{
				Deadline: l.duration(written.Deadline, time.Minute), Keep: l.duration(written.Keep, 24*time.Hour),
				UpstreamIdempotent: written.UpstreamIdempotent,
			},
		}
		if written.Key.IsSet() {
			entry.key = l.plainFields([]packfile.At[string]{written.Key})
		} else if !written.Keep.IsSet() {
			l.File.Errorf(toolName.Key.Position, "with no key, equal arguments count as one call; say for how long with keep, such as keep: 10m")
		}
		if written.UpstreamIdempotent && !written.Key.IsSet() {
			l.File.Warnf(toolName.Key.Position, "with no key for the handler to honour, upstream_idempotent runs an unknown call again unless the handler ignores equal arguments")
		}
		entry.volatile = slices.Concat(entry.key, l.plainFields(written.Ignore))
		if !entry.shadow {
			l.needs(decision.StageResult, true)
			l.chain.needsPeople = true
			l.chain.idempotency.enforced = &entry.rule
		}
		l.list(entry.rule, "key of", append(slices.Clip(written.Ignore), written.Key), toolName.Key)
		l.chain.idempotency.tools.Add(l.calledPattern(toolName.Key), entry)
	}
	return &l.chain.idempotency
}

func (p *idempotency) check(_ context.Context, in *Input) (findings []decision.Finding) {
	if p.enforced != nil {
		findings = p.enforced.resumption(in)
	}
	for i := range in.Calls {
		call := &in.Calls[i]
		for _, entry := range p.tools.Matching(call.Name) {
			key, objections := entry.keyOf(call)
			if others := entry.mayKeepState(in, call); others != nil {
				objections = others
			}
			if objections == nil && (in.ResultUnavailable != "" || !entry.shadow) {
				objections = entry.awaitResult(in, call.Name)
			}
			findings = append(findings, objections...)
			if objections == nil && !entry.shadow {
				in.Needs.Keys = append(in.Needs.Keys, key)
				in.Needs.ErrorBodies = in.Needs.ErrorBodies || entry.notRunWhen != nil
			}
		}
	}
	return findings
}

// keyOf returns the digest even beside an objection.
func (r *keyRule) keyOf(call *tool.Call) (tool.Key, []decision.Finding) {
	key := r.need
	key.Source = r.source(call.Name)
	key.Digest = digestOf(call.Arguments, r.volatile)
	if r.key == nil {
		return key, nil
	}
	found, objections := r.look(r.key, call)
	if len(found) == 1 {
		switch value := found[0].value.(type) {
		case string:
			key.Value = strings.Clone(value)
		case json.Number:
			exact, _ := new(big.Rat).SetString(string(value)) // so that 42.0 is 42
			key.Value = exact.RatString()
		}
	}
	if objections == nil && strings.TrimSpace(key.Value) == "" {
		objections = append(objections, r.finding(decision.MissingIdempotencyKey, call.Name, "",
			"a call to %s needs the argument %s: a text that is new for each action, and the same for its retries", tool.Quoted(call.Name), r.keyName))
	}
	return key, objections
}

// volatile lists the fields that may differ between two tries of one call.
func (p *idempotency) volatile(toolName string) (fields []field) {
	for _, entry := range p.tools.Matching(toolName) {
		if !entry.shadow {
			fields = append(fields, entry.volatile...)
		}
	}
	return fields
}

// Keys are those that a call would have had, if it had not been blocked.
func (c *Chain) Keys(call *tool.Call) (keys []tool.Key) {
	for _, entry := range c.idempotency.tools.Matching(call.Name) {
		if !entry.shadow {
			key, _ := entry.keyOf(call)
			keys = append(keys, key)
		}
	}
	return keys
}

// HasKeys reports whether any tool's calls get a key.
func (c *Chain) HasKeys() bool { return c.idempotency.enforced != nil }
