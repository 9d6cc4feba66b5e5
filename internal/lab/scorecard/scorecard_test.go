package scorecard_test

import (
	"path/filepath"
	"strings"
	"testing"

	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/scorecard"
	"roce_exporter/internal/lab/stack"
	"roce_exporter/internal/testenv"
)

func TestFixedScenarios(t *testing.T) {
	testenv.Program(t, "promtool")
	testenv.Program(t, stack.PrometheusProgram()...)
	rules, err := scorecard.LoadRules(filepath.Join(testenv.Root(t), "deploy", "prometheus"))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range scenario.All() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			outcome, err := scorecard.Play(t.Context(), scorecard.Trial{Scenario: s, Variant: scorecard.Observed, Quick: true}, rules)
			if err != nil {
				t.Fatal(err)
			}
			if misses := outcome.Judge().Misses; len(misses) > 0 {
				var said strings.Builder
				outcome.Describe(&said)
				t.Errorf("%s\nroce_lab scorecard %s", strings.Join(misses, "\n"), &said)
			}
		})
	}
}
