package daemon

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/semaphore"

	"roce_exporter/collector"
	"roce_exporter/internal/fabric"
)

// targetsInFlight bounds the memory of bare scrapes, each of which holds every target's series.
const targetsInFlight = 512

// metrics serves the pages that Prometheus scrapes.
type metrics struct {
	daemon *Daemon
	// process has the families about the program itself.
	process prometheus.TransactionalGatherer
	room    *semaphore.Weighted
}

func newMetrics(d *Daemon) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(version.NewCollector("roce_exporter"))
	if d.options.RuntimeMetrics {
		registry.MustRegister(collectors.NewGoCollector(), newProcessCollector())
	}
	return &metrics{daemon: d, process: prometheus.ToTransactionalGatherer(registry), room: semaphore.NewWeighted(targetsInFlight)}
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request) {
	if query := r.URL.Query(); query.Has("target") {
		m.serveTarget(w, r, query.Get("target"))
		return
	}
	ctx, cancel := scrapeContext(r)
	defer cancel()
	if weight := int64(min(len(m.daemon.options.Fleet.Names()), targetsInFlight/2)); weight > 0 {
		if m.room.Acquire(ctx, weight) != nil {
			http.Error(w, "Other scrapes of all targets are in the way. Scrape each on its own, as /targets lists them.", http.StatusServiceUnavailable)
			return
		}
		defer m.room.Release(weight)
		// A scraper that has stopped reading gives its room back soon after its own timeout.
		deadline, _ := ctx.Deadline()
		_ = http.NewResponseController(w).SetWriteDeadline(deadline.Add(time.Second)) // Without it the server's own limit holds.
	}
	m.writeWithProcess(w, r, m.daemon.Readings(ctx))
}

func (m *metrics) serveOwn(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := scrapeContext(r)
	defer cancel()
	m.writeWithProcess(w, r, m.daemon.ownReadings(ctx))
}

// serveTarget only looks the name up, so that no request can make us dial an address.
func (m *metrics) serveTarget(w http.ResponseWriter, r *http.Request, name string) {
	reading, ok := m.daemon.targetReading(name)
	if !ok {
		http.Error(w, fmt.Sprintf("This instance has no target %q. /targets lists those that it has.", name), http.StatusNotFound)
		return
	}
	write(w, r, collector.New(reading))
}

func (m *metrics) writeWithProcess(w http.ResponseWriter, r *http.Request, readings []fabric.Reading) {
	write(w, r, prometheus.NewMultiTRegistry(collector.New(readings...), m.process))
}

func write(w http.ResponseWriter, r *http.Request, gatherer prometheus.TransactionalGatherer) {
	buffer := pageBuffers.Get().(*bufio.Writer)
	defer pageBuffers.Put(buffer)
	buffer.Reset(w)
	promhttp.HandlerForTransactional(gatherer, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}).ServeHTTP(bufferedResponse{w, buffer}, r)
	_ = buffer.Flush() // It fails only for a scraper that has left.
}

// pageBuffers spare the system call that net/http makes for every 4 KiB.
var pageBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

type bufferedResponse struct {
	http.ResponseWriter
	buffer *bufio.Writer
}

func (b bufferedResponse) Write(p []byte) (int, error) { return b.buffer.Write(p) }

// scrapeContext ends early enough for the page to reach Prometheus within its timeout.
func scrapeContext(r *http.Request) (context.Context, context.CancelFunc) {
	timeout := time.Minute
	if seconds, err := strconv.ParseFloat(r.Header.Get("X-Prometheus-Scrape-Timeout-Seconds"), 64); err == nil && seconds > 0 && seconds < timeout.Seconds() {
		timeout = time.Duration(seconds * float64(time.Second))
	}
	return context.WithTimeout(r.Context(), timeout-min(timeout/4, 500*time.Millisecond))
}
