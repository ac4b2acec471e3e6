package learn

import (
	"io"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// recording learns from a file that serve --record wrote.
func (l *Learner) recording(name string, file io.Reader) error {
	unreadable := 0
	routed := 0
	for entry, err := range recording.Read(name, file, l.warn) {
		if err != nil {
			return err
		}
		if entry.Unreadable != "" {
			unreadable++
		}
		if entry.Route != "" {
			routed++
		}
		l.entry(entry)
	}
	if unreadable > 0 {
		l.warnf("%s: nothing is learned from bodies that could not be read: %d", name, unreadable)
	}
	if routed > 0 {
		l.warnf("%s has requests that a pack's routes had read; copy those routes into the new pack", name)
	}
	return nil
}

func (l *Learner) entry(entry *recording.Entry) {
	l.wasRefused = entry.Outcome.Verdict == decision.Block
	defer func() { l.wasRefused = false }()
	for _, seen := range entry.Tools {
		switch {
		case entry.Stage == decision.StageListing:
			definition := strictjson.Value{Raw: string(seen.Definition)}
			l.noteViews(definition)
			l.define(protocol.Definition{
				Name:        seen.Name,
				Description: member(definition, "description").Text(),
				Annotations: member(definition, "annotations"),
				Input:       member(definition, "inputSchema"),
			})
		case len(seen.InputSchema) > 0 || tool.ReservedPrefix(seen.Name) == "":
			l.define(protocol.Definition{Name: seen.Name, Input: strictjson.Value{Raw: string(seen.InputSchema)}})
		case hasHiddenPath(seen.Name):
			l.keep(seen.Name)
		default:
			l.use(seen.Name)
		}
	}
	for _, seen := range entry.Items {
		item := tool.Item{Kind: seen.Kind, Name: seen.Name, IsTemplate: seen.IsTemplate}
		l.useItem(item, sighting{isListed: entry.IsResponse(), isCut: seen.IsCut})
	}
	for _, call := range entry.Calls {
		// A model's call to a vendor's tool goes by the name of its offer.
		if !entry.IsResponse() || tool.ReservedPrefix(call.Name) == "" {
			l.call(call, entry.Outcome)
		}
	}
}

// call learns a call's name and, if no rule objected to it even in shadow, where it sent things.
func (l *Learner) call(call recording.Call, outcome recording.Outcome) {
	t := l.useFunction(call.Name)
	if outcome.Verdict != decision.Allow || outcome.ShadowVerdict != "" {
		return
	}
	given, _ := decode(string(call.Arguments)) // broken ones teach nothing
	t.arguments.noteValue(at[object](given), "", 0)
}
