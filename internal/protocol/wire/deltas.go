package wire

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Deltas assembles calls that come as a run of pieces, with no event to open or
// close each one. OpenAI's Chat Completions began this form.
//
// Most clients group the pieces by their index. Some servers leave it out or
// reuse it, so other clients go in sequence, and start a new call wherever a
// new name or id comes. Deltas does both. While the two agree on a call, they
// share one draft, and so one copy of its arguments.
type Deltas struct {
	assembler *Assembler
	identity  string
	freeForm  bool
	label     string // of the events that brought the pieces

	inSequence []*deltaCall
	byIndex    []*indexGroup
}

// A Delta is one piece of a call.
type Delta struct {
	Label     string // from [Answer.Label]
	Position  Value  // its index, which may be absent
	ID        string
	Name      string
	Arguments Value
}

// A deltaCall is a draft, and how far its arguments are from being complete.
type deltaCall struct {
	*Draft
	progress jsonProgress
	// isEcho says that it began as the name of the call before, said once more.
	isEcho bool
	// sharedWith is the group that has this same call, if one does.
	sharedWith *indexGroup
}

// An indexGroup is all the pieces with one index.
type indexGroup struct {
	call      *deltaCall
	first     *deltaCall // where the sequence put its first piece
	isMixed   bool       // the sequence put a later one elsewhere
	hasString bool       // some piece's arguments were one
}

// NewDeltas returns Deltas that hold no call yet. identity tells its calls from those of other Deltas.
func NewDeltas(assembler *Assembler, identity string, freeForm bool) *Deltas {
	return &Deltas{assembler: assembler, identity: identity, freeForm: freeForm}
}

// Add adds a piece to its call in both groupings.
func (d *Deltas) Add(delta Delta) {
	a := d.assembler
	a.checkLabel(&d.label, delta.Label)
	piece := ArgumentText(delta.Arguments)
	call, isNew := d.callInSequence(&delta, piece)
	group := d.group(Index(delta.Position), call, isNew)
	// Some servers give an object for arguments. Clients keep it only if it comes with the name, and follows no string.
	isObject := delta.Arguments.Present() && !delta.Arguments.IsString()
	if isObject && (delta.Name == "" || group.hasString) {
		a.Fail(ErrSkippedPiece)
	}
	group.hasString = group.hasString || delta.Arguments.IsString()
	if group.call != call {
		d.unshare(call)
		d.unshare(group.call)
		group.isMixed = group.isMixed || group.first != call
		d.extend(group.call, delta.Name, piece)
	}
	d.extend(call, delta.Name, piece)
	a.Count(call.Draft, len(piece))
}

func (d *Deltas) extend(call *deltaCall, name, piece string) {
	d.assembler.joinName(call.Draft, name)
	d.assembler.extendUncounted(call.Draft, name, piece)
	call.progress.scan(piece)
}

// callInSequence returns the call that a piece continues or, if it is new, starts.
func (d *Deltas) callInSequence(delta *Delta, piece string) (call *deltaCall, isNew bool) {
	latest := d.latest(delta)
	if latest != nil && !latest.isEndedBy(delta, piece) {
		return latest, false
	}
	call = &deltaCall{Draft: d.assembler.NewDraft(delta.ID, Index(delta.Position))}
	call.FreeForm = d.freeForm
	if latest != nil && delta.ID == "" && slices.Contains(latest.Names, delta.Name) {
		call.isEcho = delta.Position.Present() || latest.joinedName.repeats > 1
	}
	d.inSequence = append(d.inSequence, call)
	return call, true
}

// latest returns the last call with a piece's index and id, or else the last with its index.
func (d *Deltas) latest(delta *Delta) *deltaCall {
	index := Index(delta.Position)
	var latest *deltaCall
	for _, call := range slices.Backward(d.inSequence) {
		if delta.Position.Present() && call.Index != index {
			continue
		}
		if delta.ID == "" || call.ID == delta.ID {
			return call
		}
		if latest == nil {
			latest = call
		}
	}
	return latest
}

// isEndedBy reports whether a piece starts the next call: it has a name and
// another id, or a name and fresh arguments when these are complete.
func (c *deltaCall) isEndedBy(delta *Delta, piece string) bool {
	if delta.Name == "" || len(c.Names) == 0 {
		return false
	}
	if delta.ID != "" && delta.ID != c.ID {
		return true
	}
	isNameAlone := piece == "" && delta.ID == ""
	return c.progress.isClosedObject() && (isNameAlone || strings.HasPrefix(piece, "{"))
}

func (d *Deltas) findGroup(index int) *indexGroup {
	for _, group := range d.byIndex {
		if group.call.Index == index {
			return group
		}
	}
	return nil
}

// group returns the group with an index. A new one shares a call that is new too.
func (d *Deltas) group(index int, call *deltaCall, isNew bool) *indexGroup {
	if group := d.findGroup(index); group != nil {
		return group
	}
	group := &indexGroup{first: call}
	if isNew {
		group.call = call
		call.sharedWith = group
	} else {
		group.call = &deltaCall{Draft: &Draft{Index: index, FreeForm: d.freeForm}}
	}
	d.byIndex = append(d.byIndex, group)
	return group
}

// unshare gives the group that shares a call a copy of its own.
func (d *Deltas) unshare(call *deltaCall) {
	group := call.sharedWith
	if group == nil {
		return
	}
	call.sharedWith = nil
	draft := &Draft{Index: call.Index, FreeForm: call.FreeForm, Names: slices.Clone(call.Names), wasRead: call.wasRead}
	draft.joinedName = joinedName{repeats: call.joinedName.repeats, text: slices.Clone(call.joinedName.text)}
	draft.pieces.WriteString(call.Pieces())
	draft.loosePieces = slices.Clone(call.loosePieces)
	if call.IsOpen() {
		d.assembler.extendUncounted(draft, "", "")
	}
	group.call = &deltaCall{Draft: draft, progress: call.progress}
}

// ProposeJoinedNames is for a point where a client that appends names takes the
// call with an index for finished. It may then run the joined name with the
// arguments so far, whatever later pieces make of either.
func (d *Deltas) ProposeJoinedNames(index int) {
	a := d.assembler
	group := d.findGroup(index)
	if group == nil || !group.call.IsOpen() || !group.call.progress.isClosedObject() {
		return
	}
	call := group.call
	for _, name := range a.joinedNames(call.Draft) {
		a.Keep(len(name) + len(call.Pieces())) // or many such points would take quadratic time
		if json.Valid([]byte(call.Pieces())) {
			a.From(d.originOf(call))
			a.Propose(d.identityOf(call), a.CallFromText(name, call.Pieces()))
		}
	}
}

// FinishAll proposes every call that is open.
func (d *Deltas) FinishAll() {
	d.finish(func(*deltaCall) bool { return true })
}

// FinishComplete is for an end that more pieces may follow: some servers give a
// finish reason in every chunk. It proposes the calls whose arguments are
// complete, and leaves the others open.
//
// Plain text never shows that it is complete. It is proposed at the first such
// end, which is where SDKs announce a call as done, and at the end of the stream.
func (d *Deltas) FinishComplete() {
	d.finish(d.isComplete)
}

func (d *Deltas) isComplete(call *deltaCall) bool {
	switch {
	case !call.IsOpen():
		return false
	case call.Pieces() == "":
		return call.isOnlyEcho()
	case call.FreeForm:
		return !call.wasRead
	case call.progress.isComplete():
		return true
	}
	// A fragment gets no more once all the pieces with its index add up to something complete.
	group := d.findGroup(call.Index)
	return group != nil && group.call.progress.isComplete()
}

func (d *Deltas) finish(isFinished func(*deltaCall) bool) {
	a := d.assembler
	for _, call := range d.inSequence {
		if !isFinished(call) || !a.Close(call.Draft) {
			continue
		}
		if !call.isOnlyEcho() {
			a.From(d.originOf(call))
			a.proposeReadings(d.identityOf(call), call.Draft)
		}
	}
	for _, group := range d.byIndex {
		if !isFinished(group.call) || !a.Close(group.call.Draft) {
			continue
		}
		if group.isUsable() {
			a.From(d.originOf(group.call))
			a.proposeReadings(d.identityOf(group.call), group.call.Draft)
		}
	}
}

// isOnlyEcho reports whether the call was no more than a repeated name in a last chunk.
func (c *deltaCall) isOnlyEcho() bool {
	return c.isEcho && c.Pieces() == "" && len(c.Names) == 1
}

// isUsable is false for several calls that run together into no JSON.
func (g *indexGroup) isUsable() bool {
	pieces := g.call.Pieces()
	return !g.isMixed || g.call.FreeForm || pieces == "" || json.Valid([]byte(pieces))
}

func (d *Deltas) originOf(call *deltaCall) Origin {
	return Origin{ID: call.ID, InPieces: true, Series: d.identity, Index: call.Index}
}

func (d *Deltas) identityOf(call *deltaCall) string {
	return d.identity + "/" + strconv.Itoa(call.Index)
}
