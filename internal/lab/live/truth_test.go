package live

import (
	"strings"
	"testing"
	"time"

	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/stack"
)

func notice(received time.Time, severity, system, port string) stack.Notification {
	labels := map[string]string{"alertname": "RoCEIncident", "severity": severity, "system": system, "port": port}
	return stack.Notification{Received: received, Status: "firing", CommonLabels: labels, Alerts: []stack.Alert{{Status: "firing", Labels: labels}}}
}

func fixed(name string) *scenario.Run { return must(scenario.Lookup(name)).Fixed(scenario.Options{}) }

func TestTruthJudgesANotification(t *testing.T) {
	const early, late = -time.Second, time.Second
	tests := []struct {
		name, scenario         string
		after                  time.Duration
		severity, system, port string
		reported, falsePage    bool
	}{
		{"a page at the origin", "storm", late, "page", "host01", "ens1f0np0", true, false},
		{"a page at the cable's other end", "storm", late, "page", "leaf1", "Ethernet1/1", true, false},
		{"a page at a victim", "storm", late, "page", "host05", "ens1f0np0", false, false},
		{"a page at another port", "storm", late, "page", "leaf1", "Ethernet1/2", false, false},
		{"a ticket for an urgent fault", "storm", late, "ticket", "host01", "ens1f0np0", false, false},
		{"a ticket for a lesser fault", "slow-receiver", late, "ticket", "host01", "ens1f0np0", true, false},
		{"a ticket before the fault", "slow-receiver", early, "ticket", "host01", "ens1f0np0", false, false},
		{"a page before the fault", "storm", early, "page", "host01", "ens1f0np0", false, true},
		{"a page in a healthy run", "healthy", late, "page", "host01", "ens1f0np0", false, true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			run := fixed(test.scenario)
			truth := newTruth(run, run.FaultAt)
			reported, err := truth.judge(notice(run.FaultAt.Add(test.after), test.severity, test.system, test.port))
			if (len(reported) == 1) != test.reported || (err != nil) != test.falsePage {
				t.Errorf("got %v, %v", reported, err)
			}
			if wantMiss := !test.reported && !run.Scenario.Healthy; (truth.missed() != nil) != wantMiss {
				t.Errorf("missed: %v", truth.missed())
			}
		})
	}
}

func TestTruthWaitsForEveryCause(t *testing.T) {
	run := fixed("two-causes")
	truth := newTruth(run, run.FaultAt)
	for _, cause := range run.Causes {
		if !truth.deadline().After(run.End) {
			t.Fatalf("the run is settled without %s", describe(cause))
		}
		must(truth.judge(notice(run.FaultAt, "page", cause.Origins[0].System, cause.Origins[0].Port)))
	}
	if truth.deadline().After(run.FaultAt) {
		t.Error("the run is not settled")
	}
}

func TestTruthLetsAHealthyRunEnd(t *testing.T) {
	run := fixed("healthy")
	if deadline := newTruth(run, run.FaultAt).deadline(); !deadline.Equal(run.End) {
		t.Errorf("judged at %s, want %s", deadline, run.End)
	}
}

func TestANotificationStaysText(t *testing.T) {
	var out strings.Builder
	n := notice(time.Now(), "page", "host01", "eth0")
	n.Alerts[0].Annotations = map[string]string{"summary": "storm at \x1b[2Jhost01", "description": "100%d\r\n\a" + strings.Repeat(" victim", 40)}
	(&screen{out: &out}).notification(n, 18*time.Second)
	if got := out.String(); strings.ContainsAny(got, "\x1b\r\a") || !strings.Contains(got, "100%d") || !strings.Contains(got, "PAGE, 18 s after the fault") {
		t.Errorf("got %q", got)
	}
	for line := range strings.Lines(out.String()) {
		if len([]rune(line)) > 80 {
			t.Errorf("wider than a terminal: %q", line)
		}
	}
}
