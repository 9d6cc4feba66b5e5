package scorecard

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"roce_exporter/internal/diagnose"
	"roce_exporter/internal/lab/backfill"
	"roce_exporter/internal/lab/scenario"
)

func outcome(t *testing.T, name string, alerts []Alert, incidents ...diagnose.Incident) *Outcome {
	t.Helper()
	s, err := scenario.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	trial := Trial{Scenario: s, Variant: Observed}
	return &Outcome{Trial: trial, Run: trial.build(), Alerts: alerts, Reports: []diagnose.Report{{Incidents: incidents}}}
}

func alert(name, system, severity string) []Alert {
	return []Alert{{Labels: map[string]string{"alertname": name, "system": system, "severity": severity}}}
}

func incident(system string, confidence diagnose.Confidence) diagnose.Incident {
	return diagnose.Incident{
		Kind: diagnose.PauseStorm, Endpoint: diagnose.Endpoint{System: system, Port: "ens1f0np0"},
		Confidence: confidence, Severity: diagnose.Page,
	}
}

func TestJudgeFindsEachKindOfMiss(t *testing.T) {
	t.Parallel()
	right, origin := alert("RoCEPFCStorm", "host01", "page"), incident("host01", diagnose.High)
	const (
		unnamed   = "the diagnosis does not name host01 ens1f0np0"
		bystander = "pause-storm at host05 ens1f0np0 pages, and is no origin"
	)
	for _, tc := range []struct {
		name    string
		outcome *Outcome
		want    []string
	}{
		{"all right", outcome(t, "storm", right, origin), nil},
		{"nothing said", outcome(t, "storm", nil), []string{"storm raised no RoCEPFCStorm", "storm did not page", unnamed}},
		{"another alert", outcome(t, "storm", alert("RoCESlowReceiver", "host01", "page"), origin), []string{"storm raised no RoCEPFCStorm"}},
		{"a victim named", outcome(t, "storm", alert("RoCEPFCStorm", "host05", "page"), origin), []string{"the alert for storm does not name host01"}},
		{"the origin comes second", outcome(t, "storm", right, incident("host05", diagnose.Low), origin), []string{unnamed, bystander}},
		{"sure and wrong", outcome(t, "storm", right, origin, incident("host05", diagnose.High)), []string{bystander, "pause-storm at host05 ens1f0np0 is given with high confidence"}},
		{"quiet", outcome(t, "healthy", nil), nil},
		{"a false page", outcome(t, "healthy", right), []string{"RoCEPFCStorm at host01 pages in a healthy run"}},
		{"a false incident", outcome(t, "healthy", nil, incident("host01", diagnose.Low)), []string{"an incident (pause-storm at host01 ens1f0np0) pages in a healthy run"}},
		{"a false ticket", outcome(t, "healthy", alert("RoCECableErrors", "leaf1", "ticket")), []string{"RoCECableErrors at leaf1 is a ticket in a healthy run"}},
	} {
		if diff := cmp.Diff(tc.want, tc.outcome.Judge().Misses); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tc.name, diff)
		}
	}
}

func TestCardAddsUp(t *testing.T) {
	t.Parallel()
	var card Card
	for _, o := range []*Outcome{outcome(t, "storm", nil), outcome(t, "storm", alert("RoCEPFCStorm", "host01", "page")), outcome(t, "healthy", nil)} {
		card.Add(o.Trial, o.Judge())
	}
	var got strings.Builder
	card.Write(&got)
	for _, want := range []string{
		"| Faults that raise the right alert | 1/2 (50.0%) | - | - | 1/2 (50.0%) |",
		"| Healthy runs with a page | 0/1 (0.0%) |",
		"| `storm` | 1/2 (50.0%) | 0/2 (0.0%) | - |",
	} {
		if !strings.Contains(got.String(), want) {
			t.Errorf("no %q in:\n%s", want, &got)
		}
	}
}

func TestSeedSetsAreApart(t *testing.T) {
	t.Parallel()
	seen := map[uint64]bool{0: true}
	for _, first := range []uint64{TuningSeeds, ReportingSeeds} {
		trials := Plan(scenario.All(), first, 2)
		if len(trials) < 200 {
			t.Errorf("only %d runs", len(trials))
		}
		for _, trial := range trials {
			if seen[trial.Seed] {
				t.Errorf("seed %d is used twice", trial.Seed)
			}
			seen[trial.Seed] = true
		}
	}
}

func TestPromtoolNotation(t *testing.T) {
	t.Parallel()
	start, absent := time.Unix(1000, 0), math.NaN()
	series := &backfill.Series{Name: "a_timestamp_seconds", Values: []float64{absent, 1001, 1001, 1001, 1002.5, absent, absent, 1003}}
	if got, want := values(series, start), "_ 1+0x2 2.5 stale _ 3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	got, err := parseAlerts(`{alertname="B", found="a}, \"b\""} 1.5E+02, {alertname="A", alertstate="firing"} 3E+01`, start)
	want := []Alert{
		{Labels: map[string]string{"alertname": "A"}, At: start.Add(30 * time.Second)},
		{Labels: map[string]string{"alertname": "B", "found": `a}, "b"`}, At: start.Add(150 * time.Second)},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
