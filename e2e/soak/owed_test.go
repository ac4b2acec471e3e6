package soak_test

import "sync"

const (
	replayedAtEnd = "at the end: acknowledged results that replayed"
	approvedAtEnd = "at the end: acknowledged approvals that held"
)

// A debt is a call to send again after the last fault. If toolgate acknowledged
// its result or its approval, it must get its receipt. Any other must not run twice.
type debt struct {
	request
	acknowledged bool
	event        string
}

type owed struct {
	mu    sync.Mutex
	debts []debt
}

func (o *owed) add(d debt) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.debts = append(o.debts, d)
}

func (s *soak) collectOwed() {
	debts := make(chan debt)
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			for d := range debts {
				s.collect(d)
			}
		})
	}
	for _, d := range s.owed.debts {
		debts <- d
	}
	close(debts)
	clients.Wait()
}

func (s *soak) collect(d debt) {
	switch a := s.post(s.t.Context(), d.request); {
	case !d.acknowledged:
		s.count("at the end: other calls, answered " + a.code())
	case d.hasReceipt(a):
		s.count(d.event)
	default:
		s.fail(lostEntry, "%s, at the end: %v", d.header.Get(accountHeader), a)
	}
}
