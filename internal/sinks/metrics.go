package sinks

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/policy/decision"
)

// Metrics is the sink for Prometheus. No label takes a client's text.
type Metrics struct {
	registry  *prometheus.Registry
	decisions *prometheus.CounterVec
	durations *prometheus.HistogramVec
	effects   *prometheus.CounterVec
	packs     *prometheus.GaugeVec
	broken    *prometheus.GaugeVec
	reloads   prometheus.Counter
	failures  prometheus.Counter
	stale     prometheus.Gauge
}

// NewMetrics returns the metrics, with those of the process and of Go.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	return &Metrics{
		registry: registry,
		decisions: add.NewCounterVec(prometheus.CounterOpts{
			Name: "toolgate_decisions_total", Help: "Decisions. With shadow, the code is that of what would have happened.",
		}, []string{"pack", "stage", "verdict", "code", "shadow"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "toolgate_check_duration_seconds", Help: "Time from a request's body being in memory to its verdict.",
			Buckets: prometheus.ExponentialBuckets(25e-6, 4, 11),
		}, []string{"stage"}),
		effects: add.NewCounterVec(prometheus.CounterOpts{
			Name: "toolgate_effects_total", Help: "Results that were seen, by what they say of the action.",
		}, []string{"pack", "effect"}),
		packs: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "toolgate_pack_info", Help: "1 for each pack in force.",
		}, []string{"pack", "digest"}),
		broken: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "toolgate_pack_file_broken", Help: "1 for each file that does not load, with the pack that stays in force from it.",
		}, []string{"file", "pack"}),
		reloads:  add.NewCounter(prometheus.CounterOpts{Name: "toolgate_reloads_total", Help: "Reloads that took effect."}),
		failures: add.NewCounter(prometheus.CounterOpts{Name: "toolgate_reload_failures_total", Help: "Reloads that found a new failure."}),
		stale:    add.NewGauge(prometheus.GaugeOpts{Name: "toolgate_packs_stale", Help: "1 while any file does not load."}),
	}
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// FollowInFlight shows the bytes of bodies that are held.
func (m *Metrics) FollowInFlight(used func() int) {
	options := prometheus.GaugeOpts{Name: "toolgate_in_flight_bytes", Help: "Bytes that count against --max-in-flight."}
	promauto.With(m.registry).NewGaugeFunc(options, func() float64 { return float64(used()) })
}

// followLogs shows the logs' trouble, even when no log is left to report it in.
func (m *Metrics) followLogs(logs *monitor) {
	add := promauto.With(m.registry)
	dropped := prometheus.CounterOpts{Name: "toolgate_log_dropped_lines_total", Help: "Lines that a slow or broken log lost."}
	add.NewCounterFunc(dropped, func() float64 {
		lost, _ := logs.totals()
		return float64(lost)
	})
	stalled := prometheus.GaugeOpts{Name: "toolgate_logs_stalled", Help: "Logs whose reader has taken nothing for two seconds."}
	add.NewGaugeFunc(stalled, func() float64 {
		_, count := logs.totals()
		return float64(count)
	})
}

// record counts a decision.
func (m *Metrics) record(event *audit.Event) {
	stage := string(event.Stage)
	shadow := strconv.FormatBool(event.ShadowVerdict != "")
	m.decisions.WithLabelValues(event.Pack, stage, string(event.Verdict), string(event.Code), shadow).Inc()
	switch {
	case event.Stage == decision.StageOffer || event.Stage == decision.StageCall:
		m.durations.WithLabelValues(stage).Observe(event.Took.Seconds())
	case event.Stage == decision.StageResult && event.Effect != "":
		m.effects.WithLabelValues(event.Pack, string(event.Effect)).Inc()
	}
}

// SetPacks takes the digests of the packs in force, by name@version.
func (m *Metrics) SetPacks(digests map[string]string) {
	m.packs.Reset()
	for pack, digest := range digests {
		m.packs.WithLabelValues(pack, digest).Set(1)
		// A series that starts at zero lets an alert see the first one.
		m.effects.WithLabelValues(pack, string(decision.Unknown))
	}
}

// Reloaded counts a reload that took effect, for one pack or more.
func (m *Metrics) Reloaded() { m.reloads.Inc() }

// SetBrokenFiles takes the files that do not load, each with the name@version
// that stays in force from it, or "". isNew says that a failure is to be counted.
func (m *Metrics) SetBrokenFiles(kept map[string]string, isNew bool) {
	if isNew {
		m.failures.Inc()
	}
	m.broken.Reset()
	for file, pack := range kept {
		m.broken.WithLabelValues(strings.ToValidUTF8(file, "?"), pack).Set(1)
	}
	m.stale.Set(float64(min(len(kept), 1)))
}
