package engine

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
)

// proposalState is what a response's calls have to do with the ledger.
type proposalState struct {
	claims   int     // made so far
	unsent   []spent // whose calls the front end has not been given
	recorded ledgerCalls
	// send is nil if bytes can leave only in answer to a chunk.
	send    func(*stream.Spool) error
	sendErr error // the client has gone

	waitBegan time.Time       // of the first call that waited for a person
	later     []protocol.Part // of the present event, that nobody has been asked about
	announced map[string]bool // the approvals that Options.OnWait has been told of
}

// spent is what one proposed call has taken from the ledger.
type spent struct {
	claim    *ledger.Claim
	reserved ledger.Reservation
	releases int // of the gate, at that time
}

// OnWait is for a front end that can send at any time. While a call waits for a
// person, Feed does not return, and gives send what may leave meanwhile: the
// events before the call, and keep-alives. An error ends the wait.
func (r *Response) OnWait(send func(*stream.Spool) error) { r.proposals.send = send }

// whileWaiting sends keep-alives to the client of a held call. It also moves the
// hold's deadline on, which is for an upstream that stalls, and not for a person.
func (r *Response) whileWaiting() error {
	if !r.isStreaming() {
		return nil
	}
	r.events.advanced = true
	r.hold.advance(r.engine.options.Now())
	if r.proposals.send == nil {
		return nil
	}
	r.releaseOwnBytes()
	released := r.takeReleased()
	if released.Len() == 0 {
		return nil
	}
	r.proposals.sendErr = r.proposals.send(&released)
	return r.proposals.sendErr
}

// nextNumber counts the calls of this response that need state.
func (r *Response) nextNumber() string {
	r.proposals.claims++
	return strconv.Itoa(r.proposals.claims)
}

// describeProposal turns a claim into one for a proposed call of this response.
func (r *Response) describeProposal(s *subject, claim *ledger.Claim, number string) {
	claim.ID += "/" + number
	// The path says which model was asked, and nothing of where the call will run.
	claim.Path = ""
	claim.Proposal.ID = s.input.Calls[0].ID
	claim.Proposal.IsFetched = r.exchange.Fetches
	// With no id, a call is known by its place in a file or a stored turn. A stream may bring new ones.
	if r.exchange.Fetches && r.events.gate.Framing() != stream.SSE {
		claim.Proposal.ID = cmp.Or(claim.Proposal.ID, s.target.Normal+"#"+number)
	}
}

// noteSpent remembers a claim for as long as its call could still be dropped.
func (r *Response) noteSpent(claim *ledger.Claim, reserved *ledger.Reservation) {
	r.proposals.unsent = append(r.proposals.unsent, spent{claim: claim, reserved: *reserved, releases: r.events.gate.Releases()})
}

func (r *Response) forgetSent() {
	wasSent := func(s spent) bool { return s.releases != r.events.gate.Releases() }
	r.proposals.unsent = slices.DeleteFunc(r.proposals.unsent, wasSent)
}

// abandonStream ends a stream that nobody waits for. Calls that the gate has
// released, and the front end has not taken, are dropped too, so that they can be refunded.
func (r *Response) abandonStream(err error) {
	gate := r.events.gate
	if len(r.proposals.unsent) > 0 {
		gate.Take()
	}
	for i := range r.proposals.unsent {
		r.proposals.unsent[i].releases = gate.Releases()
	}
	r.refuseStream(err)
}

// refundUnsent gives back what was spent on calls that the client will never
// get, because a later one ended the turn, or the exchange broke off. It
// writes at once, since the agent may propose the same call next.
func (r *Response) refundUnsent() {
	r.forgetSent()
	for i := range r.proposals.unsent {
		unsent := &r.proposals.unsent[i]
		r.engine.undoNow(unsent.claim, &unsent.reserved)
	}
	r.proposals.unsent = nil
}

// noteApproval shows in the response's decision what became of one call's approval.
func (r *Response) noteApproval(judged *judgement) {
	if judged.Details.ApprovalRequired == nil {
		return
	}
	d := &r.decision
	isRefusedAlready := d.ApprovalID != "" && !*d.Details.ApprovalPresent
	isNews := d.Details.ApprovalRequired == nil || *judged.Details.ApprovalRequired
	if isNews && !isRefusedAlready {
		d.ApprovalID = judged.reservation.ApprovalID
		d.Details.ApprovalRequired = judged.Details.ApprovalRequired
		d.Details.ApprovalPresent = judged.Details.ApprovalPresent
	}
}
