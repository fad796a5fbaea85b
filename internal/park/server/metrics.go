package server

import (
	"cmp"
	"net/http"
	"net/http/pprof"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/a2apark/a2apark/internal/version"
)

// metrics have no label that a visitor can choose.
type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMetrics(s *storage, l *limits) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("a2apark_", registry))
	gauge := func(name, help string, value func() int64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	flag := func(name, help string, holds func() bool) {
		gauge(name, help, func() int64 {
			if holds() {
				return 1
			}
			return 0
		})
	}
	counter := func(name, help string, count *atomic.Int64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(count.Load()) })
	}
	add.NewGauge(prometheus.GaugeOpts{Name: "build_info", Help: "The running version.", ConstLabels: prometheus.Labels{"version": version.String()}}).Set(1)
	flag("storage_up", "1 while storage takes writes.", func() bool { return s.currentFault() == nil })
	flag("storage_crowded", "1 while the runs in play fill the size budget, and starts are refused.", s.crowded.Load)
	gauge("stored_run_bytes", "The size of all runs, as the size budget counts it.", s.runBytes.Load)
	gauge("http_load", "The requests in hand, by weight. Past "+strconv.Itoa(mostLoad)+" they are shed.", l.load.Load)
	counter("runs_started_total", "Runs stored.", &s.starts)
	for cause, count := range map[string]*atomic.Int64{"share": &s.startsOverShare, "crowded": &s.startsCrowdedOut} {
		options := prometheus.CounterOpts{Name: "starts_refused_total", Help: "Starts refused for lack of room.", ConstLabels: prometheus.Labels{"cause": cause}}
		add.NewCounterFunc(options, func() float64 { return float64(count.Load()) })
	}
	counter("steps_total", "Steps stored.", &s.steps)
	counter("completions_total", "Rows added to the ledger.", &s.completions)
	counter("runs_pruned_total", "Runs deleted for their age or for room.", &s.pruned)
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "http_requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "http_request_duration_seconds", Help: "The time to answer a request.", Buckets: prometheus.ExponentialBuckets(0.00025, 4, 9),
		}, []string{"route"}),
	}
}

// observe takes an empty route for a request that reached no door.
func (m *metrics) observe(route string, status int, took time.Duration) {
	route = cmp.Or(route, "none")
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.seconds.WithLabelValues(route).Observe(took.Seconds())
}

// handler leaves out pprof's cmdline, which can hold the database's password.
func (m *metrics) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	return mux
}
