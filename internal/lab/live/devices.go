package live

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"roce_exporter/internal/fabric"
	"roce_exporter/internal/lab/dialect"
	"roce_exporter/internal/lab/hostfs"
	"roce_exporter/internal/lab/model"
)

const (
	// tick is how often the devices' counters move.
	tick = 250 * time.Millisecond
	// sampleInterval is what the exporter asks of a switch whose counters move as often as that.
	sampleInterval = 5 * time.Second
)

// A device shows the model's readings of it. A silent one gets an empty reading.
type device interface{ Set(fabric.Reading) }

// host is a host's files, and whether its exporter can be reached.
type host struct {
	*hostfs.Host
	silent atomic.Bool
}

func (h *host) Set(reading fabric.Reading) {
	h.silent.Store(len(reading.Samples) == 0)
	if len(reading.Samples) > 0 {
		h.Host.Set(reading)
	}
}

func (h *host) unlessSilent(exporter http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h.silent.Load() {
			panic(http.ErrAbortHandler) // drops the connection
		}
		exporter.ServeHTTP(w, r)
	})
}

// startHosts gives each host its files and an exporter that reads them, and returns their addresses.
func (l *Lab) startHosts() ([]string, error) {
	configFile, err := l.writeConfig("hosts.yml", nil)
	if err != nil {
		return nil, err
	}
	var addresses []string
	for _, d := range l.Run.Fabric.Hosts {
		reading, _ := l.Run.Fabric.Read(d)
		h := &host{Host: hostfs.New(reading)}
		l.devices[d] = h
		exporter, err := l.hostExporter(d.Name, h, configFile)
		if err != nil {
			return nil, err
		}
		server := l.listen()
		server.Config.Handler = h.unlessSilent(exporter)
		server.Start()
		addresses = append(addresses, server.Listener.Addr().String())
	}
	return addresses, nil
}

// startSwitches serves each switch behind TLS and a login, and returns how to reach them.
func (l *Lab) startSwitches() (map[string]targetEntry, error) {
	certificate, err := dialect.NewCertificate()
	if err != nil {
		return nil, err
	}
	access := dialect.Options{Username: "telemetry", Password: "simulated", Certificate: certificate}
	caFile := filepath.Join(l.dir, "ca.pem")
	if err := os.WriteFile(caFile, certificate.PEM(), 0o600); err != nil {
		return nil, err
	}
	targets := map[string]targetEntry{}
	for _, d := range l.Run.Fabric.Switches() {
		state, err := dialect.NewSwitch(string(d.Vendor))
		if err != nil {
			return nil, err
		}
		l.devices[d] = state
		server, err := state.Serve(access)
		if err != nil {
			return nil, err
		}
		l.onClose(server.Close)
		target := targetEntry{
			Address: server.Address, CAFile: caFile, Username: access.Username, Password: access.Password,
			SampleInterval: max(sampleInterval, d.Switch.SampleInterval),
		}
		if d.Switch.NXAPI {
			api := state.ServeNXAPI(access)
			l.onClose(api.Close)
			target.NXAPI.URL = api.URL
		}
		targets[d.Name] = target
	}
	return targets, nil
}

// show gives every device the model's present reading.
func (l *Lab) show() {
	for d, shown := range l.devices {
		var reading fabric.Reading
		if !d.Silent {
			reading, _ = l.Run.Fabric.Read(d)
		}
		shown.Set(reading)
	}
}

// follow keeps the model's clock level with the real one.
func (l *Lab) follow(ctx context.Context, f *model.Fabric, began time.Time) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for start := f.Elapsed(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			f.Advance(start + time.Since(began).Truncate(tick) - f.Elapsed())
			l.show()
		}
	}
}
