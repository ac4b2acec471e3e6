package extproc

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/protobuf/proto"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/grpcwire"
	"toolgate.example/toolgate/internal/httpbody"
)

const (
	copiesOfWhole = 4 // it is received, decoded, gathered and cut into events
	copiesOfHeld  = 2 // as events, and as the call that they make up
)

var errNoRoom = errors.New("there is no room for the response")

// next receives a message. One with a whole body waits for room first.
func (e *exchange) next() (*procv3.ProcessingRequest, error) {
	if e.mode != buffered {
		return e.stream.Recv()
	}
	incoming, err := grpcwire.Next(e.ctx)
	switch {
	case errors.Is(err, grpcwire.ErrOpaque):
		return e.stream.Recv()
	case err != nil:
		return nil, err
	case incoming.Left > httpbody.Free && !e.room.Resize(e.ctx, copiesOfWhole*incoming.Left):
		_, err = io.Copy(io.Discard, &incoming)
		return nil, cmp.Or(err, errNoRoom)
	}
	wire, err := incoming.All()
	defer wire.Free()
	message := new(procv3.ProcessingRequest)
	return message, cmp.Or(err, proto.Unmarshal(wire.ReadOnlyData(), message))
}

// account reports whether there is room for what the judge holds, which grows
// by a chunk and shrinks by what left.
func (e *exchange) account(chunk, released []byte) bool {
	held := 0
	if !e.deadline().IsZero() {
		held = max(0, e.room.Size()+copiesOfHeld*(len(chunk)-len(released)))
	}
	return e.room.Resize(e.ctx, held)
}

// shedAfter ends the response after the bytes that were already released.
func (e *exchange) shedAfter(released engine.Release) engine.Release {
	before := bytes.Clone(released.Body)
	ending := e.judge.Shed(e.ctx)
	ending.Body = append(before, ending.Body...)
	e.room.Release()
	return ending
}
