// Package audit has the one event that the engine reports. Its sinks are in
// package sinks, so that a program which embeds the engine does not link them.
package audit

import (
	"time"

	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An Event is a decision, or a person's action.
type Event struct {
	decision.Observation
	// Entry is what the rules saw, if the engine was asked to keep that. It
	// points into the body, so a sink must keep no part of it.
	Entry *recording.Entry
	// Operations are what spans say beside the decision, if the engine was asked for that.
	Operations []tool.Operation
	// Interim marks one part of a response, which has only its Entry. The
	// decision on the whole response follows as an event of its own.
	Interim bool
	// Withheld has a fingerprint of each value that was kept from a model. They are for counting, and no sink may write them.
	Withheld []uint64
	// Unredacted is the decision with the whole URLs of remote servers, if the
	// Observation lacks a part of one. No sink may write it.
	Unredacted *decision.Decision
	// IsRecorded says that a ledger's transaction has taken its row, so no batch need.
	IsRecorded bool
	// Began is when the check did, if the Observation has the later time of that transaction.
	Began time.Time
}

// A Sink takes events from many goroutines. It must not change or keep them,
// and must not block, since a check waits for it.
type Sink func(*Event)
