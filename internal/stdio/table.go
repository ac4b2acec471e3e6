package stdio

import (
	"slices"
	"sync"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A table has the client's open requests. An answer is judged as that of the
// request with its id, so the server never has two with the same one.
// The table's lock guards its exchanges and their requests too.
type table struct {
	mu   sync.Mutex
	byID map[string][]*request // by looseID, in order of arrival

	isShut bool // the server or the client is gone
}

func (t *table) add(x *exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range x.requests {
		key := looseID(r.ID)
		t.byID[key] = append(t.byID[key], r)
	}
}

var errIDInUse = tool.Errorf(decision.AmbiguousBody,
	"its id is that of another request in the batch, or of a cancelled one that the server may still answer; give each request its own id")

// blocker returns what x must wait for because it reuses an id, or nil if it may go on.
func (t *table) blocker(x *exchange) (<-chan struct{}, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range x.requests {
		earlier := t.before(r)
		switch {
		case earlier == nil:
		case earlier.exchange == x, earlier.isSettled:
			return nil, errIDInUse
		default:
			return earlier.settled, nil
		}
	}
	return nil, nil
}

// maxSameID is how many requests may wait their turn for one id before the client's
// input waits too. Each answer looks at all of them, and a script may give every request the id 1.
const maxSameID = 256

// isCrowded reports whether x has an id for which too many requests wait.
func (t *table) isCrowded(x *exchange) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(x.requests, func(r *request) bool { return len(t.byID[looseID(r.ID)]) > maxSameID })
}

// before returns the last request that came before r with the same id, or nil.
func (t *table) before(r *request) *request {
	alike := t.byID[looseID(r.ID)]
	for _, other := range slices.Backward(alike[:slices.Index(alike, r)]) {
		if exactID(other.ID) == exactID(r.ID) {
			return other
		}
	}
	return nil
}

// markSent fails if x may no longer be sent.
func (t *table) markSent(x *exchange) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case x.waiting < len(x.requests):
		return errCancelled
	case t.isShut:
		return errUnreached
	}
	x.isSent = true
	return nil
}

// shut lets nothing more be sent.
func (t *table) shut() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.isShut = true
}

// cancel marks the requests with an id. It returns the batches that now have
// all the answers that they will get, and the caller must end those.
func (t *table) cancel(id string) (complete []*exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.named(id, func(*request) bool { return true }) {
		if r.isCancelled || r.answer != "" {
			continue
		}
		r.isCancelled = true
		r.exchange.waiting--
		if r.isAbandoned() {
			r.settle()
		}
		if r.exchange.closeIfAnswered() {
			complete = append(complete, r.exchange)
		}
	}
	return complete
}

// named returns the eligible requests that have an id or, if none has, one like it.
func (t *table) named(id string, isEligible func(*request) bool) []*request {
	var exact, alike []*request
	for _, r := range t.byID[looseID(id)] {
		switch {
		case !isEligible(r):
		case exactID(r.ID) == exactID(id):
			exact = append(exact, r)
		default:
			alike = append(alike, r)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return alike
}

// answer files an answer with its request, and reports whether there is one.
// If its exchange is now complete it returns that, and the caller must end it.
func (t *table) answer(id, text string) (complete *exchange, isExpected bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.named(id, (*request).isSent)
	if len(found) != 1 || found[0].answer != "" || found[0].exchange.isClosed {
		return nil, false
	}
	r := found[0]
	r.answer = text
	if !r.isCancelled {
		r.exchange.waiting--
	}
	if r.exchange.closeIfAnswered() {
		return r.exchange, true
	}
	return nil, true
}

// The goroutine that takes an exchange must end it. Only one that has been sent is taken, and only once.

func (t *table) take(x *exchange) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return x.close()
}

// takeByID takes the exchanges that an answer with this id could be for.
func (t *table) takeByID(id string) []*exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	return closeAll(t.named(id, (*request).isSent))
}

func (t *table) takeAll() (taken []*exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, alike := range t.byID {
		taken = append(taken, closeAll(alike)...)
	}
	return taken
}

// remove frees the ids of an exchange that has ended. That of an abandoned
// request stays taken, lest its late answer pass for another's.
func (t *table) remove(x *exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range x.requests {
		r.settle()
		if r.isAbandoned() {
			continue
		}
		key := looseID(r.ID)
		t.byID[key] = slices.DeleteFunc(t.byID[key], func(other *request) bool { return other == r })
		if len(t.byID[key]) == 0 {
			delete(t.byID, key)
		}
	}
}

// wanted returns the requests of x that the client has not cancelled.
func (t *table) wanted(x *exchange) []protocol.RPCRequest {
	t.mu.Lock()
	defer t.mu.Unlock()
	var wanted []protocol.RPCRequest
	for _, r := range x.requests {
		if !r.isCancelled {
			wanted = append(wanted, r.RPCRequest)
		}
	}
	return wanted
}

// awaitsAnswers leaves out subscriptions, which need never end.
func (t *table) awaitsAnswers() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, alike := range t.byID {
		if slices.ContainsFunc(alike, func(r *request) bool { return !r.isCancelled && !r.Subscribes() }) {
			return true
		}
	}
	return false
}
