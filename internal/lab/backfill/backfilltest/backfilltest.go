// Package backfilltest gives a test a real Prometheus that holds a scenario.
package backfilltest

import (
	"testing"
	"time"

	"roce_exporter/internal/lab/backfill"
	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/stack"
	"roce_exporter/internal/testenv"
)

// Scenario loads the fixed form of a scenario, scraped every 5 s, which has just ended.
// The run has the fault's time and the truth about it. No rules are evaluated.
func Scenario(tb testing.TB, name string) (*stack.Prometheus, *scenario.Run) {
	tb.Helper()
	s, err := scenario.Lookup(name)
	if err != nil {
		tb.Fatal(err)
	}
	const wellFor = 2 * time.Minute
	run := s.Fixed(scenario.Options{Start: time.Now().Truncate(time.Second).Add(-wellFor - s.Length), FaultAfter: wellFor})
	return Run(tb, run), run
}

// Run plays a run to its End, scraped every 5 s, and loads it. Prometheus stops with the test.
func Run(tb testing.TB, run *scenario.Run) *stack.Prometheus {
	tb.Helper()
	testenv.Program(tb, stack.PrometheusProgram()...)
	prometheus, err := backfill.Record(run, 5*time.Second).Serve(tb.Context(), tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(prometheus.Stop)
	return prometheus
}
