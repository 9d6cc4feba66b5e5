package scorecard_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/scorecard"
	"roce_exporter/internal/lab/stack"
	"roce_exporter/internal/testenv"
)

// blindSpots are the misses that docs/alerts.md explains. The scorecard counts them all the same.
var blindSpots = map[string][]string{
	"vxlan-dscp-lost": {"the alert for tunnel-qos does not name leaf-a1"},
}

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
			if misses := outcome.Judge().Misses; !slices.Equal(misses, blindSpots[s.Name]) {
				var said strings.Builder
				outcome.Describe(&said)
				t.Errorf("%s\nroce_lab scorecard %s", strings.Join(misses, "\n"), &said)
			}
		})
	}
}
