package approvals

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/outbound"
	"toolgate.example/toolgate/internal/pack"
)

const (
	pollEvery   = time.Second
	postsAtOnce = 16
	postTimeout = 5 * time.Second
	leaseTime   = 2*storeTimeout + postTimeout // to take a post, send it and strike it off

	firstDelay    = time.Second
	maxDelay      = time.Minute
	maxRetryAfter = 10 * time.Minute
)

// Webhooks sends the posts that wait in the ledger's outbox. Each pack has its
// own sender, so an endpoint that is down delays no other, and no check.
type Webhooks struct {
	service    *Service
	consoleURL string
	failures   atomic.Uint64

	mu      sync.Mutex
	wakeUps map[string]chan struct{} // of each pack's sender
	senders sync.WaitGroup
	closing context.Context
	close   context.CancelFunc
}

// NewWebhooks links each post to the console, if consoleURL is set.
func NewWebhooks(service *Service, consoleURL string) *Webhooks {
	w := &Webhooks{service: service, consoleURL: consoleURL, wakeUps: map[string]chan struct{}{}}
	w.closing, w.close = context.WithCancel(context.Background())
	return w
}

// Wake has a pack's posts sent now, and from now on. It does nothing for a pack with no webhook.
func (w *Webhooks) Wake(p *pack.Pack) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p.Chain().Webhook() == nil || w.closing.Err() != nil {
		return
	}
	name := p.Name()
	wakeUp := w.wakeUps[name]
	if wakeUp == nil {
		wakeUp = make(chan struct{}, 1)
		w.wakeUps[name] = wakeUp
		w.senders.Go(func() { w.keepSending(name, wakeUp) })
	}
	select {
	case wakeUp <- struct{}{}:
	default:
	}
}

// Failures is the number of tries that have failed in this process.
func (w *Webhooks) Failures() uint64 { return w.failures.Load() }

// Close waits for the posts that are under way. The rest stay in the store.
func (w *Webhooks) Close() {
	w.mu.Lock()
	w.close()
	w.mu.Unlock()
	w.senders.Wait()
}

func (w *Webhooks) keepSending(packName string, wakeUp <-chan struct{}) {
	for {
		select {
		case <-wakeUp:
		case <-time.After(pollEvery): // for retries, and for what another process left
		case <-w.closing.Done():
			if len(wakeUp) == 0 {
				return
			}
			<-wakeUp
		}
		pause := w.sendDue(packName)
		if pause == 0 {
			continue
		}
		select {
		case <-time.After(pause):
		case <-w.closing.Done():
			return
		}
	}
}

// sendDue sends batches until none is due or the endpoint asks for a pause, and returns that.
// It stops after postTimeout too, so that a long outbox does not hold up [Webhooks.Close].
func (w *Webhooks) sendDue(packName string) time.Duration {
	began := time.Now()
	for {
		count, pause := w.sendBatch(packName)
		if pause > 0 || count < postsAtOnce || time.Since(began) > postTimeout {
			return pause
		}
	}
}

// sendBatch returns how many posts it tried, and how long the endpoint asked to be left alone.
func (w *Webhooks) sendBatch(packName string) (count int, pause time.Duration) {
	p := pack.Named(w.service.Packs(), packName)
	if p == nil || p.Chain().Webhook() == nil {
		return 0, 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	leases, err := w.service.Ledger().LeasePosts(ctx, packName, postsAtOnce, leaseTime)
	if err != nil {
		return 0, 0 // the checks report a store that is down, and the posts wait in it
	}
	pauses := make([]time.Duration, len(leases))
	var posts sync.WaitGroup
	for i := range leases {
		posts.Go(func() { pauses[i] = w.try(p, &leases[i]) })
	}
	posts.Wait()
	for _, asked := range pauses {
		pause = max(pause, asked)
	}
	return len(leases), pause
}

// try posts once, and enters the outcome. It returns the endpoint's Retry-After.
func (w *Webhooks) try(p *pack.Pack, lease *ledger.Lease) (retryAfter time.Duration) {
	var failure error
	for _, hook := range p.Chain().Webhooks(lease.Askers) {
		failure = errors.Join(failure, w.post(hook, &lease.Approval))
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	if failure == nil {
		if err := w.service.Ledger().FinishPost(ctx, lease); err != nil {
			slog.Warn("a webhook may be posted twice, because the store failed", "id", lease.Approval.ID, "error", err)
		}
		return 0
	}
	w.failures.Add(1)
	if refused, ok := errors.AsType[*outbound.StatusError](failure); ok {
		retryAfter = min(refused.RetryAfter, maxRetryAfter)
	}
	delay := max(backoff(lease.Try), retryAfter)
	slog.Warn("the approval webhook failed, and is tried again while the approval is pending",
		"pack", p.Name(), "id", lease.Approval.ID, "try", lease.Try, "next_in", delay, "error", failure)
	_ = w.service.Ledger().DelayPost(ctx, lease, delay) // the lease ends by itself too
	return retryAfter
}

// backoff doubles with each try.
func backoff(try int) time.Duration { return min(firstDelay<<min(try-1, 10), maxDelay) }
