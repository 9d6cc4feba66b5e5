// Package live plays a scenario in real time, through the whole chain: simulated devices, the
// exporter's own code reading them, and real Prometheus and Alertmanager on the shipped configs.
package live

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	prommodel "github.com/prometheus/common/model"

	"roce_exporter/deploy"
	"roce_exporter/internal/lab/model"
	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/stack"
)

const (
	// startPatience is far more than a start takes, even on a busy machine.
	startPatience = 2 * time.Minute
	pollInterval  = 250 * time.Millisecond
)

// Options says what to play.
type Options struct {
	Scenario scenario.Scenario
	// Healthy is how long all is well before the fault.
	Healthy time.Duration
	// Diagnose has the central exporter diagnose continuously.
	Diagnose bool
	// Logger takes the exporters' logs. It may be nil.
	Logger *slog.Logger
}

// Lab is a running fabric and all that watches it. Everything listens on loopback.
type Lab struct {
	// Run's Fabric is the lab's to advance. Only its names and vendors may be read.
	Run          *scenario.Run
	Prometheus   *stack.Prometheus
	Alertmanager *stack.Server
	// Webhook stands in for the pager and the ticket system.
	Webhook *stack.Webhook
	// ExporterURL is that of the exporter which reads the switches.
	ExporterURL string
	// ConfigFile is that exporter's config, which names every switch.
	ConfigFile string

	options Options
	dir     string
	devices map[*model.Device]device
	closers []func()
}

// Start starts everything, with the fabric's clock stopped. The context bounds only the start.
func Start(ctx context.Context, options Options) (*Lab, error) {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	l := &Lab{
		Run:     options.Scenario.Fixed(scenario.Options{FaultAfter: options.Healthy, SampleInterval: tick}),
		options: options,
		devices: map[*model.Device]device{},
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	if err := l.start(ctx); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Lab) start(ctx context.Context) error {
	if err := l.unpackConfigs(); err != nil {
		return err
	}
	hosts, err := l.startHosts()
	if err != nil {
		return err
	}
	targets, err := l.startSwitches()
	if err != nil {
		return err
	}
	if l.ConfigFile, err = l.writeConfig("central.yml", targets); err != nil {
		return err
	}
	l.show()

	// Prometheus and the central exporter each need the other's address, so it listens before it serves.
	central := l.listen()
	l.ExporterURL = "http://" + central.Listener.Addr().String()
	if err := l.startAlertmanager(ctx); err != nil {
		return err
	}
	if err := l.startPrometheus(ctx, hosts, central.Listener.Addr().String()); err != nil {
		return err
	}
	if central.Config.Handler, err = l.centralExporter(); err != nil {
		return err
	}
	central.Start()
	return nil
}

func (l *Lab) unpackConfigs() error {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return err
	}
	if l.dir, err = os.MkdirTemp(parent, "roce_lab-"); err != nil {
		return err
	}
	l.onClose(func() {
		if err := os.RemoveAll(l.dir); err != nil {
			l.options.Logger.Warn("the lab's files remain", "err", err)
		}
	})
	return os.CopyFS(l.dir, deploy.Monitoring)
}

func (l *Lab) startAlertmanager(ctx context.Context) (err error) {
	l.Webhook = stack.StartWebhook()
	l.onClose(l.Webhook.Close)
	webhook := []string{strings.TrimPrefix(l.Webhook.URL(), "http://")}
	config := filepath.Join(l.dir, "alertmanager", "alertmanager.yml")
	if err := (addresses{"pager": webhook, "tickets": webhook}).readdress(config); err != nil {
		return err
	}
	if l.Alertmanager, err = stack.StartAlertmanager(ctx, stack.Options{Dir: l.dir, ConfigFile: config}); err != nil {
		return err
	}
	l.onClose(l.Alertmanager.Stop)
	return nil
}

func (l *Lab) startPrometheus(ctx context.Context, hosts []string, central string) (err error) {
	config := filepath.Join(l.dir, "prometheus", "prometheus.yml")
	standIns := addresses{"alertmanager": {l.Alertmanager.Address}, "gpu1": hosts, "gpu2": nil, "roce-exporter": {central}}
	if err := standIns.readdress(config); err != nil {
		return err
	}
	if l.Prometheus, err = stack.StartPrometheus(ctx, stack.Options{Dir: l.dir, ConfigFile: config}); err != nil {
		return err
	}
	l.onClose(l.Prometheus.Stop)
	return nil
}

// listen returns a server on a free loopback port, which has yet to be given a handler and started.
func (l *Lab) listen() *httptest.Server {
	server := httptest.NewUnstartedServer(nil)
	l.onClose(server.Close)
	return server
}

// background runs work until the lab closes.
func (l *Lab) background(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	l.onClose(func() {
		cancel()
		running.Wait()
	})
}

// Play waits until Prometheus has seen every device, then starts the fabric's clock. It returns the
// time at which the fault will start. Call it once.
func (l *Lab) Play(ctx context.Context) (faultAt time.Time, err error) {
	if err := l.awaitScrapes(ctx); err != nil {
		return time.Time{}, err
	}
	began := time.Now()
	l.background(func(ctx context.Context) { l.follow(ctx, l.Run.Fabric, began) })
	return began.Add(l.Run.FaultAt.Sub(l.Run.Start)), nil
}

func (l *Lab) awaitScrapes(ctx context.Context) error {
	for deadline := time.Now().Add(startPatience); ; time.Sleep(pollInterval) {
		seen, err := l.Prometheus.Query(ctx, "group by (system) (roce_port_up)", time.Time{})
		if err != nil {
			return fmt.Errorf("waiting for the first scrapes: %w", err)
		}
		var unseen []string
		for _, d := range l.Run.Fabric.Devices {
			if !slices.ContainsFunc(seen, func(s *prommodel.Sample) bool { return string(s.Metric["system"]) == d.Name }) {
				unseen = append(unseen, d.Name)
			}
		}
		if len(unseen) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s, Prometheus has no ports of %s", startPatience, strings.Join(firstFew(unseen), ", "))
		}
	}
}

// number evaluates a query that gives one series. No series counts as 0.
func (l *Lab) number(ctx context.Context, query string) (float64, error) {
	vector, err := l.Prometheus.Query(ctx, query, time.Time{})
	if err != nil || len(vector) == 0 {
		return 0, err
	}
	return float64(vector[0].Value), nil
}

func (l *Lab) onClose(closer func()) { l.closers = append(l.closers, closer) }

// Close stops everything, and removes the lab's files.
func (l *Lab) Close() {
	for _, closer := range slices.Backward(l.closers) {
		closer()
	}
	l.closers = nil
}
