package rules

import (
	"context"

	"toolgate.example/toolgate/internal/tool"
)

// restrictsNames reports whether the chain objects to a tool that it does not declare.
func (c *Chain) restrictsNames() bool {
	hasBlock := len(c.names.info.Stages) > 0
	return hasBlock && !c.names.allowUndeclared
}

// admitsStoredTools reports whether the chain lets a model call the tools that a request's vendor keeps.
func (c *Chain) admitsStoredTools(in *tool.Input, outcome *tool.Outcome) bool {
	if !c.restrictsNames() {
		return in.OffersStoredTools()
	}
	return outcome.ReliesOnStoredTools(in)
}

// declares reports whether a layer declares a name, and neither objects to it as undeclared.
func (l *Layers) declares(name string) bool {
	inBaseline := l.Baseline.Declares(name)
	inOwn := l.Own.Declares(name)
	isMissed := (l.Baseline.restrictsNames() && !inBaseline) || (l.Own.restrictsNames() && !inOwn)
	return !isMissed && (inBaseline || inOwn)
}

// spelling is [Chain.Spelling], where the layers must agree: one's spelling could dodge the other's rule.
func (l *Layers) spelling(name string) (string, bool) {
	first, isKnown := l.Baseline.Spelling(name)
	if !isKnown {
		return name, false
	}
	spelled, isKnown := l.Own.Spelling(first)
	if !isKnown || spelled == first {
		return spelled, isKnown
	}
	again, isKnown := l.Baseline.Spelling(spelled)
	return spelled, isKnown && again == spelled && !l.Baseline.Names(first)
}

// keys is [Chain.Keys] for both layers.
func (l *Layers) keys(call *tool.Call, caller *tool.Caller) []tool.Key {
	keys := l.Baseline.Keys(call, caller)
	for i := range keys {
		keys[i].Owner = tool.Owner{Baseline: l.BaselineName, Caller: tool.BaselineCaller(caller).ID}
	}
	return append(keys, l.Own.Keys(call, caller)...)
}

// hasKey reports whether the calls to a tool get a key.
func (c *Chain) hasKey(toolName string) bool {
	return len(c.Keys(&tool.Call{Name: toolName}, &tool.Caller{})) > 0
}

// didNotRun is [Chain.DidNotRun], where each layer that has a key for the tool must agree.
func (l *Layers) didNotRun(ctx context.Context, toolName string, status int, result tree) bool {
	if !l.Baseline.hasKey(toolName) {
		return l.Own.DidNotRun(ctx, toolName, status, result)
	}
	ownAgrees := !l.Own.hasKey(toolName) || l.Own.DidNotRun(ctx, toolName, status, result)
	return ownAgrees && l.Baseline.DidNotRun(ctx, toolName, status, result)
}
