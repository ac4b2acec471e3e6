package sinks

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const backlogTimeout = 2 * time.Second

// A Backlog is what waits in the store, for a person or for a webhook.
type Backlog struct{ PendingApprovals, UnknownEffects, Posts int }

var (
	pendingApprovals = prometheus.NewDesc("toolgate_approvals_pending", "Calls in the store that wait for a person.", nil, nil)
	unknownEffects   = prometheus.NewDesc("toolgate_effects_unknown", "Calls in the store whose effect a person must settle.", nil, nil)
	waitingPosts     = prometheus.NewDesc("toolgate_webhook_posts_waiting", "Pending approvals in the store whose webhook has not arrived.", nil, nil)
)

// A backlogCollector asks the store at each scrape.
type backlogCollector func(context.Context) (Backlog, error)

func (backlogCollector) Describe(out chan<- *prometheus.Desc) {
	out <- pendingApprovals
	out <- unknownEffects
	out <- waitingPosts
}

// Collect gives nothing while the store is down, since a zero would say that nobody waits.
func (read backlogCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	backlog, err := read(ctx)
	if err != nil {
		return
	}
	out <- prometheus.MustNewConstMetric(pendingApprovals, prometheus.GaugeValue, float64(backlog.PendingApprovals))
	out <- prometheus.MustNewConstMetric(unknownEffects, prometheus.GaugeValue, float64(backlog.UnknownEffects))
	out <- prometheus.MustNewConstMetric(waitingPosts, prometheus.GaugeValue, float64(backlog.Posts))
}

// FollowBacklog shows what waits in the store, and this process's failed webhook posts.
func (m *Metrics) FollowBacklog(read func(context.Context) (Backlog, error), failedPosts func() uint64) {
	options := prometheus.CounterOpts{Name: "toolgate_webhook_failures_total", Help: "Tries to post a webhook that failed."}
	failures := prometheus.NewCounterFunc(options, func() float64 { return float64(failedPosts()) })
	m.registry.MustRegister(backlogCollector(read), failures)
}
