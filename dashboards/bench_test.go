package main

import (
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"roce_exporter/internal/lab/backfill"
	"roce_exporter/internal/lab/model"
	"roce_exporter/internal/lab/scenario"
)

// BenchmarkOverview loads the whole fabric dashboard during a storm among 1,000 hosts. Its measure
// is one graph of the plain kind: a rate over the pause frames of every port.
func BenchmarkOverview(b *testing.B) {
	run := play(b, "storm", scenario.Options{FaultAfter: 7 * time.Minute, Shape: &model.Shape{
		Spines: 4, Leaves: 25, HostsPerLeaf: 40,
		SwitchOS: []model.Vendor{model.NXOS, model.EOS}, Drivers: []model.Vendor{model.MLX5},
	}})
	l := newLab(b, backfill.Record(run, scrapeInterval))
	l.diagnose()
	l.evaluate("RoCEIncident")
	v := l.open("roce-fabric", scenario.Place{})
	v.wantOnTop("Incidents, by origin", row{"System": run.Causes[0].Origins[0].System})
	var targets []targetJSON
	mostSeries := 0
	for _, p := range v.Panels {
		for _, target := range p.Targets {
			targets, mostSeries = append(targets, target), max(mostSeries, len(v.run(target)))
		}
	}

	var samples, plainSamples int
	var took, plainTook time.Duration
	for b.Loop() {
		began := time.Now()
		for _, target := range targets {
			samples += v.samplesRead(target)
		}
		took += time.Since(began)
		began = time.Now()
		plainSamples += v.samplesRead(targetJSON{Expr: "topk(10, rate(roce_pfc_frames_received_total[$__rate_interval]))"})
		plainTook += time.Since(began)
	}
	b.ReportMetric(float64(len(targets)), "queries")
	b.ReportMetric(float64(mostSeries), "most-series")
	b.ReportMetric(float64(samples/b.N), "samples")
	b.ReportMetric(float64(samples)/float64(plainSamples), "samples/plain")
	b.ReportMetric(took.Seconds()/plainTook.Seconds(), "time/plain")
}

// samplesRead asks for the query's statistics, which the client library does not return.
func (v view) samplesRead(target targetJSON) int {
	v.Helper()
	unix := func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }
	start, end := v.recording.Start, v.recording.End()
	if target.Instant {
		start = end
	}
	form := url.Values{"query": {v.expand(target.Expr)}, "start": {unix(start)}, "end": {unix(end)}, "step": {v.recording.Interval.String()}, "stats": {"true"}}
	response, err := http.Post(v.prometheus.URL()+"/api/v1/query_range", "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
	if err != nil {
		v.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		v.Fatalf("%s: %v: %s", response.Status, err, body)
	}
	return decode[struct {
		Data struct {
			Stats struct {
				Samples struct{ TotalQueryableSamples int }
			}
		}
	}](v, body).Data.Stats.Samples.TotalQueryableSamples
}
