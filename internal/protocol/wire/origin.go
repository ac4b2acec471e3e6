package wire

import (
	"strconv"

	"toolgate.example/toolgate/internal/tool"
)

// An Origin says where a call stands in a response, so that a [StandIn] can
// take its place. The zero value is a call that none can replace.
type Origin struct {
	// ID is set where later events repeat the call under it.
	ID string

	// Of a call that comes whole.
	Object Value
	Write  WholeWriter

	// Of a call that comes in pieces.
	InPieces bool
	Series   string // tells apart calls that are numbered separately
	Index    int
}

// A WholeWriter returns the JSON of a whole call with a stand-in in its place.
type WholeWriter func(call Value, standIn *StandIn) string

// key is the same for the calls that only their order tells apart.
func (o *Origin) key() string {
	switch {
	case !o.InPieces:
		return o.Object.Raw
	case o.ID != "":
		return o.Series + " id " + o.ID
	default:
		return o.Series + " index " + strconv.Itoa(o.Index)
	}
}

// A Proposal is one call of the model's.
type Proposal struct {
	Origin Origin
	// Readings are all that clients could make of it. A mere repeat has none.
	Readings []tool.Call
}

// From says where the calls that are proposed next come from.
func (a *Assembler) From(origin Origin) {
	if a.TracksOrigins {
		a.Event.Proposals = append(a.Event.Proposals, Proposal{Origin: origin})
	}
}

// FromWhole is [Assembler.From] for a whole call that no later event repeats.
func (a *Assembler) FromWhole(call Value, write WholeWriter) {
	a.From(Origin{Object: call, Write: write})
}

// noteReading adds a reading to the latest proposal.
func (a *Assembler) noteReading(call *tool.Call) {
	if !a.TracksOrigins {
		return
	}
	if len(a.Event.Proposals) == 0 {
		a.From(Origin{})
	}
	latest := &a.Event.Proposals[len(a.Event.Proposals)-1]
	latest.Readings = append(latest.Readings, *call)
}
