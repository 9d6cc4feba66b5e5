// Package soak_test puts the real binary through its faults, round after round, and checks that it
// leaks nothing. docs/performance-fabric.md has the last result.
package soak_test

import (
	"flag"
	"math"
	"slices"
	"testing"
	"time"
)

var length = flag.Duration("soak", 0, "how long TestSoak runs")

// footprint is what the exporter holds between two rounds.
type footprint struct{ goroutines, descriptors, heapGoalMiB, residentMiB float64 }

func (s *site) footprint() footprint {
	const mebibyte = 1 << 20
	s.exporter.HangUp()
	time.Sleep(5 * time.Second)
	page, err := s.exporter.Get(s.Context(), "/metrics/self")
	s.must(err)
	return footprint{
		page.Value("go_goroutines"), page.Value("process_open_fds"),
		math.Round(page.Value("go_memstats_next_gc_bytes") / mebibyte), math.Round(page.Value("process_resident_memory_bytes") / mebibyte),
	}
}

func TestSoak(t *testing.T) {
	if *length == 0 {
		t.Skip("takes ten minutes: run `make soak`")
	}
	s := newSite(t)
	s.awaitSwitches("live values", live)
	var rounds []footprint
	const fewestRounds = 4
	for end := time.Now().Add(*length); time.Now().Before(end) || len(rounds) < fewestRounds; {
		for _, fault := range faults {
			fault(s)
			s.awaitSwitches("live values", live)
		}
		rounds = append(rounds, s.footprint())
		t.Logf("round %d: %+v", len(rounds), rounds[len(rounds)-1])
	}

	fired, err := s.witness.Query(t.Context(), `last_over_time(ALERTS{alertstate="firing"}[1d])`, time.Time{})
	s.must(err)
	if len(fired) == 0 {
		t.Error("not even the heartbeat fired")
	}
	for _, alert := range fired {
		if t.Log("fired:", alert.Metric); alert.Metric["severity"] == "page" {
			t.Error("the healthy fabric paged")
		}
	}

	// A leak lifts even the lowest figure of the last two rounds above the highest of the first two.
	for _, figure := range []struct {
		name  string
		of    func(footprint) float64
		slack float64
	}{
		{"goroutines", func(f footprint) float64 { return f.goroutines }, 1.02},
		{"descriptors", func(f footprint) float64 { return f.descriptors }, 1.07},
		{"heap goal", func(f footprint) float64 { return f.heapGoalMiB }, 1.15},
		{"resident memory", func(f footprint) float64 { return f.residentMiB }, 1.15},
	} {
		var values []float64
		for _, round := range rounds {
			values = append(values, figure.of(round))
		}
		if early, late := slices.Max(values[:2]), slices.Min(values[len(values)-2:]); !(late <= early*figure.slack) {
			t.Errorf("%s grew from %.0f to %.0f", figure.name, early, late)
		}
	}
}
