package live

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"roce_exporter/internal/audit"
	"roce_exporter/internal/fabric"
	"roce_exporter/internal/history"
	"roce_exporter/internal/watch"
	"roce_exporter/nic"
	switches "roce_exporter/switch"
)

// centralSystem is the name under which the central exporter reports itself.
const centralSystem = "exporter"

// hostExporter returns the routes of an exporter that reads one host's files.
func (l *Lab) hostExporter(files fs.FS) (http.Handler, error) {
	reader, err := nic.New(nic.Options{Snapshot: files, Logger: l.options.Logger})
	if err != nil {
		return nil, err
	}
	l.onClose(func() { reader.Close() })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page{l.audited(reader.Read(r.Context()))}.ServeHTTP(w, r)
	}), nil
}

// centralExporter returns the routes of the exporter that reads the switches and runs the diagnosis.
func (l *Lab) centralExporter(targets []switches.Target) (http.Handler, error) {
	tables, err := switches.LoadTables()
	if err != nil {
		return nil, err
	}
	fleet := switches.New(switches.Options{Logger: l.options.Logger})
	l.onClose(fleet.Close)
	if err := fleet.Apply(targets, tables); err != nil {
		return nil, err
	}
	own := func() []fabric.Reading { return nil }
	if l.options.Diagnose {
		source, err := history.New(history.Options{URL: l.Prometheus.URL()})
		if err != nil {
			return nil, err
		}
		l.onClose(source.Close)
		watcher := watch.New(watch.Options{Source: source, System: centralSystem, Logger: l.options.Logger})
		l.background(watcher.Run)
		own = watcher.Readings
	}

	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if reading, isSwitch := fleet.Read(r.FormValue("target")); isSwitch {
			page{l.audited(reading)}.ServeHTTP(w, r)
		} else {
			page(own()).ServeHTTP(w, r)
		}
	})
	routes.HandleFunc("GET /targets", func(w http.ResponseWriter, r *http.Request) {
		type group struct {
			Targets []string          `json:"targets"`
			Labels  map[string]string `json:"labels"`
		}
		var groups []group
		for _, name := range append(fleet.Names(), centralSystem) {
			groups = append(groups, group{[]string{r.Host}, map[string]string{"__param_target": name}})
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(groups) // An error means that the client has gone.
	})
	return routes, nil
}

func (l *Lab) audited(reading fabric.Reading) fabric.Reading {
	return audit.Export(reading, l.Run.Profiles, audit.Options{})
}

// page serves readings as metrics.
type page []fabric.Reading

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(p)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
}

func (page) Describe(chan<- *prometheus.Desc) {}

func (p page) Collect(metrics chan<- prometheus.Metric) {
	kinds := map[fabric.Kind]prometheus.ValueType{fabric.Counter: prometheus.CounterValue, fabric.Gauge: prometheus.GaugeValue}
	for _, reading := range p {
		for _, s := range reading.Samples {
			desc := prometheus.NewDesc(s.Signal.Name, s.Signal.Help, slices.Concat([]string{"system"}, s.Signal.Labels), nil)
			metrics <- prometheus.MustNewConstMetric(desc, kinds[s.Signal.Kind], s.Value, slices.Concat([]string{reading.System}, s.Labels)...)
		}
	}
}
