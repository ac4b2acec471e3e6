package learn

import (
	"io"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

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
		d := dialect.Definition{Name: seen.Name, Input: strictjson.Value{Raw: string(seen.InputSchema)}}
		if entry.Stage == decision.StageListing {
			definition := strictjson.Value{Raw: string(seen.Definition)}
			d.Description = member(definition, "description").Text()
			d.Annotations = member(definition, "annotations")
			d.Input = member(definition, "inputSchema")
		} else if tool.ReservedPrefix(seen.Name) != "" && d.Input.Raw == "" {
			l.use(seen.Name)
			continue
		}
		l.define(d)
	}
	for _, call := range entry.Calls {
		// A model's call to a vendor's tool goes by the name of its offer.
		if !entry.IsResponse() || tool.ReservedPrefix(call.Name) == "" {
			l.useFunction(call.Name)
		}
	}
}
