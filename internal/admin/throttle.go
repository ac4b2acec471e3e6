package admin

import (
	"context"
	"hash/maphash"
	"log/slog"
	"net/http"
	"net/netip"
	"time"
)

const (
	freeFailures = 5                      // that a client may have before it is slowed
	failureCost  = 250 * time.Millisecond // the time between its attempts after that
	maxTurnWait  = 30 * time.Second       // for which an attempt waits for its turn
	laneCount    = 1024
	ipv6Network  = 64 // bits; one client has all the addresses below such a prefix
)

var errTooManyAttempts = refuse(http.StatusTooManyRequests, "too many wrong tokens are coming from this address; try again, or from another address")

// A throttle slows those who guess the admin token.
//
// The attempts from one address take turns, and each failure delays the next
// turn. The right token waits for its turn too, or a quick answer would give it
// away. But it does get one, so nothing is ever locked.
//
// Addresses are hashed into a fixed number of lanes, which bounds the memory.
type throttle struct {
	seed  maphash.Seed
	lanes [laneCount]lane
}

type lane struct {
	turn chan struct{} // full while an attempt has the turn; it guards the rest

	paidUntil time.Time // when the failures so far are forgotten
	hasWarned bool
}

func newThrottle() *throttle {
	t := &throttle{seed: maphash.MakeSeed()}
	for i := range t.lanes {
		t.lanes[i].turn = make(chan struct{}, 1)
	}
	return t
}

// attempt waits for the client's turn. It returns nil if the client's secret is
// right, wrong if it is not, and errTooManyAttempts if the turn did not come.
func (t *throttle) attempt(r *http.Request, isRight bool, wrong error) error {
	ctx, cancel := context.WithTimeout(r.Context(), maxTurnWait)
	defer cancel()
	client := clientOf(r)
	l := &t.lanes[maphash.String(t.seed, client)%laneCount]

	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return errTooManyAttempts
	}
	defer func() { <-l.turn }()

	if delay := l.delay(); delay > 0 {
		l.warnOnce(client)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return errTooManyAttempts
		}
	}
	if isRight {
		return nil
	}
	l.countFailure()
	return wrong
}

// delay is how long the attempt that has the turn must still wait.
func (l *lane) delay() time.Duration {
	const credit = (freeFailures - 1) * failureCost
	return time.Until(l.paidUntil.Add(-credit))
}

func (l *lane) countFailure() {
	if now := time.Now(); l.paidUntil.Before(now) {
		l.paidUntil = now
		l.hasWarned = false
	}
	l.paidUntil = l.paidUntil.Add(failureCost)
}

func (l *lane) warnOnce(client string) {
	if !l.hasWarned {
		l.hasWarned = true
		slog.Warn("wrong admin tokens keep coming from one address, so its attempts are slowed", "address", client)
	}
}

// clientOf names the peer of the connection. It trusts no header, since a guesser writes those.
func clientOf(r *http.Request) string {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return "local socket"
	}
	address := peer.Addr().Unmap()
	if address.Is4() {
		return address.String()
	}
	return netip.PrefixFrom(address, ipv6Network).Masked().String()
}
