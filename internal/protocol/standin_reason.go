package protocol

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// repairedName is the tool that opencode calls in place of one that it does not
// have. It keeps that one's name, as the argument "tool", and drops its arguments.
const repairedName = "invalid"

// DropsArguments reports whether a client keeps a stand-in's arguments from the model.
func DropsArguments(header http.Header) bool {
	return strings.HasPrefix(header.Get("User-Agent"), "opencode/")
}

func isRepairedStandIn(call wire.Value) bool {
	for _, key := range [...]string{"input", "arguments", "args"} {
		arguments, err := strictjson.ParseString(wire.ArgumentText(wire.At(call, key)))
		if err == nil && wire.At(arguments, "tool").Text() == StandInName {
			return true
		}
	}
	return false
}

// reasons are those that a stream must also give as the assistant's text.
type reasons struct {
	untold []string
	next   int // the index for a new block or item
}

// TellReasons has a stream give each reason as text too, for a client that drops arguments.
func (v *Reviser) TellReasons() { v.reasons = new(reasons) }

// ahead returns the events with the reasons, if they belong ahead of this one.
func (r *reasons) ahead(format wire.Format, data wire.Value) []stream.Event {
	for _, key := range [...]string{"index", "output_index"} {
		r.next = max(r.next, wire.Number(wire.At(data, key))+1)
	}
	writer, ok := format.(wire.TextWriter)
	if !ok || len(r.untold) == 0 {
		return nil
	}
	events := writer.TextAhead(data, r.next, wire.Paragraph(true, strings.Join(r.untold, "\n\n")))
	if events != nil {
		r.untold = nil
	}
	return events
}
