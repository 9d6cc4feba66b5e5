// Package backfill plays a scenario on virtual time, and loads what Prometheus would have scraped
// into a real one.
package backfill

import (
	"math"
	"slices"
	"strings"
	"time"

	"roce_exporter/internal/audit"
	"roce_exporter/internal/fabric"
	"roce_exporter/internal/lab/scenario"
)

// Recording is every series of a run.
type Recording struct {
	Start time.Time
	// Interval is the time between two scrapes, the first of which is at Start.
	Interval time.Duration
	Series   []*Series
	scrapes  int
}

// Series is one series of a recording.
type Series struct {
	Name string
	// Labels are sorted by name.
	Labels []Label
	// Values has one value for each scrape. It is NaN where the series was absent.
	Values []float64
}

// Label is one label of a series.
type Label struct{ Name, Value string }

// Record plays a run to its end, with a scrape of each system at every interval.
// Readings go through the audit, as they do in the daemon.
func Record(run *scenario.Run, interval time.Duration) *Recording {
	f := run.Fabric
	r := &Recording{Start: f.Now(), Interval: interval, scrapes: int(run.End.Sub(f.Now())/interval) + 1}
	targets := make([]target, len(f.Devices))
	for i, d := range f.Devices {
		job := "roce-hosts"
		if d.Kind == fabric.Switch {
			job = "roce-switches"
		}
		targets[i] = target{recording: r, system: d.Name, job: job, known: map[string]*Series{}}
		targets[i].up = r.add("up", []Label{{"instance", d.Name}, {"job", job}})
	}
	for scrape := range r.scrapes {
		if scrape > 0 {
			f.Advance(interval)
		}
		for i, d := range f.Devices {
			targets[i].up.Values[scrape] = 0
			if reading, ok := f.Read(d); ok {
				targets[i].store(scrape, audit.Export(reading, run.Profiles, audit.Options{}).Samples)
			}
		}
	}
	return r
}

// End returns the time of the last scrape.
func (r *Recording) End() time.Time { return r.Start.Add(time.Duration(r.scrapes-1) * r.Interval) }

func (r *Recording) add(name string, labels []Label) *Series {
	slices.SortFunc(labels, func(a, b Label) int { return strings.Compare(a.Name, b.Name) })
	series := &Series{Name: name, Labels: labels, Values: slices.Repeat([]float64{math.NaN()}, r.scrapes)}
	r.Series = append(r.Series, series)
	return series
}

// WentStale reports whether the series is absent at a scrape, having been in the one before.
func (s *Series) WentStale(scrape int) bool {
	return scrape > 0 && math.IsNaN(s.Values[scrape]) && !math.IsNaN(s.Values[scrape-1])
}

// target is one scraped system.
type target struct {
	recording   *Recording
	system, job string
	up          *Series
	known       map[string]*Series
	key         []byte
}

func (t *target) store(scrape int, samples []fabric.Sample) {
	t.up.Values[scrape] = 1
	for _, sample := range samples {
		t.series(sample).Values[scrape] = sample.Value
	}
}

func (t *target) series(sample fabric.Sample) *Series {
	t.key = append(t.key[:0], sample.Signal.Name...)
	for _, value := range sample.Labels {
		t.key = append(append(t.key, 0), value...)
	}
	if series, ok := t.known[string(t.key)]; ok {
		return series
	}
	labels := []Label{{"system", t.system}, {"instance", t.system}, {"job", t.job}}
	for i, value := range sample.Labels {
		if value != "" {
			labels = append(labels, Label{sample.Signal.Labels[i], value})
		}
	}
	series := t.recording.add(sample.Signal.Name, labels)
	t.known[string(t.key)] = series
	return series
}
