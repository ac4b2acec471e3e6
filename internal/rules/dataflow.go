package rules

import (
	"context"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/flow"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/patterns"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var dataFlowPolicy = policy{
	name:  "data-flow",
	about: "Judges a call by where its values came from, once something untrusted has been read.",
	block: blockOf(newDataFlow),
}

type dataFlowSettings struct {
	Askable
	TrustedResults texts                          `key:"trusted_results" about:"The tools whose results no outsider can write to, by name or pattern."`
	TrustedFields  packfile.Map[texts]            `key:"trusted_fields" about:"For other tools, paths to the trusted values in a JSON result. # is each entry."`
	Known          texts                          `key:"known" about:"Targets that need no source, such as *@example.org or docs.example.org/*."`
	NotUser        texts                          `key:"not_user" about:"Regular expressions. A part of a user's message that matches one is untrusted."`
	Remember       packfile.At[time.Duration]     `key:"remember" about:"How long a caller with no conversation counts as having read an untrusted result. 1h by default."`
	Tools          packfile.Map[flowToolSettings] `key:"tools" about:"The tools to guard, by name or pattern."`
}

type flowToolSettings struct {
	Askable
	Targets        texts               `key:"targets" is:"lone" about:"Paths to the arguments that say where or on what the call acts."`
	Links          texts               `key:"links" is:"lone" about:"Paths to texts whose links are targets."`
	Commands       texts               `key:"commands" is:"lone" about:"Paths to shell commands. What they fetch from or push to is a target."`
	From           packfile.At[string] `key:"from" enum:"user" about:"user counts only system, developer and user messages as sources."`
	Asked          packfile.At[string] `key:"asked" about:"A regular expression that one of the user's own messages must match."`
	AfterUntrusted bool                `key:"after_untrusted" about:"Objects to every call once something untrusted has been read."`
	When           packfile.At[string] `key:"when" about:"A CEL condition. The entry applies only to calls for which it holds."`
}

// dataFlow objects to calls whose targets come only from something untrusted.
type dataFlow struct {
	info           Info
	block          source
	trustedResults permit
	trustedFields  []resultFields
	known          flow.Known
	notUser        patterns.Set
	tools          toolTable[*flowTool]
	scripts        *toolTable[*scriptTool]
	strictest      *flowTool // an entry that is enforced, if any is
	history        historyKeeper
}

// A flowTool is one entry of "tools".
type flowTool struct {
	source
	targets, links, commands []field
	userOnly                 bool
	asked                    patterns.Set
	afterUntrusted           bool
	when                     *condition
}

func newDataFlow(l *Loader, settings *dataFlowSettings) Rule {
	if settings.Action == "" {
		l.block = l.block.withAction("ask")
	}
	d := &dataFlow{block: l.block, scripts: &l.chain.scripts, trustedResults: l.trustedTools(settings.TrustedResults...)}
	d.info.Stages = []decision.Stage{decision.StageProposal}
	for _, written := range settings.TrustedFields {
		d.trustedFields = append(d.trustedFields, l.resultFields(written.Key, written.Value))
	}
	for _, written := range settings.Known {
		if err := d.known.Add(written.Value); err != nil {
			l.File.Errorf(written.Position, "%v", err)
		}
	}
	for _, written := range settings.NotUser {
		d.notUser.Add(l.textPattern(written))
	}
	for _, written := range settings.Tools {
		d.addTool(l, written.Key, &written.Value)
	}
	l.remember(memorySettings{
		by:       d.block,
		enforces: !d.block.shadow && (d.strictest == nil || !d.strictest.shadow),
		duration: settings.Remember,
		trusts:   func(call *tool.Call) bool { return d.trustedResults.covers(call.Name) },
		guards:   func(call *tool.Call) bool { return d.tools.has(call.Name, call.OtherNames) },
	}, &d.info)
	return d
}

// trustedTools compiles a list of tools whose results vouch.
func (l *Loader) trustedTools(list ...packfile.At[string]) permit {
	for _, written := range list {
		if tool.VendorRuns(tool.Canonical(written.Value)) {
			l.File.Errorf(written.Position, "the vendor runs %s itself, so its results are never trusted; remove it", written.Value)
		}
	}
	return l.permit(list)
}

func (d *dataFlow) addTool(l *Loader, name packfile.At[string], written *flowToolSettings) {
	entry := &flowTool{
		source:         l.source(written.entry()),
		targets:        l.fields(written.Targets),
		links:          l.fields(written.Links),
		commands:       l.fields(written.Commands),
		userOnly:       written.From.IsSet(),
		afterUntrusted: written.AfterUntrusted,
		when:           l.condition(written.When),
	}
	if written.Asked.IsSet() {
		entry.asked.Add(l.textPattern(written.Asked))
	}
	paths := slices.Concat(written.Targets, written.Links, written.Commands)
	switch {
	case entry.afterUntrusted && (len(paths) > 0 || written.Asked.IsSet()):
		l.File.Errorf(name.Position, "after_untrusted objects to every call, so targets, links, commands and asked have no effect; remove it or them")
	case entry.userOnly && len(paths) == 0:
		l.File.Errorf(written.From.Position, "from has no effect without targets, links or commands")
	case len(paths) == 0 && !written.Asked.IsSet() && !entry.afterUntrusted:
		l.File.Errorf(name.Position, "say what to judge: targets, links, commands, asked or after_untrusted")
	}
	d.tools.add(l.calledPattern(name), entry)
	if d.strictest == nil || d.strictest.shadow {
		d.strictest = entry
	}
	d.history.add(l, name, &historyReader{condition: entry.when, source: entry.source}, &d.info)
	d.info.require(decision.StageProposal, &entry.source)
	d.info.list(entry.source, "sources of", paths, name)
	d.info.Reads = append(d.info.Reads, readOf(tool.FactConversation, entry.source, "sources of", name))
	if entry.when != nil && entry.when.readsClaims {
		d.info.Reads = append(d.info.Reads, readOf(tool.FactClaims, entry.source, "condition of", name))
	}
}

func (d *dataFlow) Info() Info { return d.info }

func (d *dataFlow) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	if !in.Has(tool.FactConversation) {
		return outcome
	}
	outcome.Needs.Keeps = append(d.keep(ctx, in), d.history.keep(in)...)
	read := d.reading(in)
	if read == nil {
		return outcome
	}
	for call := range callsOf(ctx, in) {
		for entry := range d.tools.forCall(call) {
			outcome.Report(entry.judge(ctx, in, call, read)...)
		}
	}
	return outcome
}

// reading returns what a message's calls are judged against, or nil if nothing untrusted has been read.
func (d *dataFlow) reading(in *tool.Input) *flowReading {
	if len(in.Calls) == 0 {
		return nil
	}
	sources, isKept := in.Digest(dataFlowKey).(*flow.Sources)
	var origins []string
	if isKept {
		origins = sources.Origins()
	}
	if in.UntrustedSince != "" {
		origins = append(slices.Clip(origins), in.UntrustedSince)
	}
	if in.UntrustedRead != nil {
		origins = append(slices.Clip(origins), in.UntrustedRead.String())
	}
	if len(origins) == 0 {
		return nil
	}
	if !isKept {
		sources = &flow.Sources{}
	}
	return &flowReading{sources: sources, known: &d.known, origins: origins, hasConversation: isKept, asked: map[*flowTool]bool{}}
}
