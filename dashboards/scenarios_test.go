package main

import (
	"maps"
	"math"
	"slices"
	"testing"

	"roce_exporter/internal/fabric"
	"roce_exporter/internal/lab/backfill"
	"roce_exporter/internal/lab/model"
	"roce_exporter/internal/lab/scenario"
)

// In the fixed scenarios the fault is on this cable. The NIC is an mlx5, and the leaf runs NX-OS.
var (
	nic  = scenario.Place{System: "host01", Port: "ens1f0np0"}
	leaf = scenario.Place{System: "leaf1", Port: "Ethernet1/1"}
	many = math.Inf(1)
)

// views are the four dashboards, opened on one cable.
type views struct{ fabric, host, leaf, cable view }

func (l *lab) views(nic, leaf scenario.Place) views {
	return views{l.open("roce-fabric", scenario.Place{}), l.open("roce-host", nic), l.open("roce-switch", leaf), l.open("roce-cable", nic)}
}

func (v views) all() []view { return []view{v.fabric, v.host, v.leaf, v.cable} }

type story struct {
	name, scenario string
	options        scenario.Options
	adjust         func(*scenario.Run)
	diagnosed      bool
	alerts         []string
	check          func(views)
}

var stories = []story{
	{name: "storm", scenario: "storm", diagnosed: true, alerts: []string{"RoCEIncident"}, check: checkStorm},
	{name: "storm, no switch counts time", scenario: "storm", options: scenario.Options{FramesOnly: true, Shape: &model.Shape{
		Spines: 2, Leaves: 4, HostsPerLeaf: 3, SwitchOS: []model.Vendor{model.NXOS}, Drivers: []model.Vendor{model.Intel},
	}}, check: func(v views) {
		v.fabric.wantOnTop("Hosts that pause their switch", row{"Host": nic.System, "Basis": "at most"})
		v.fabric.wantNoRows("Most paused ports")
		v.fabric.wantRow("Paused ports that count only frames", row{"System": leaf.System, "Port": leaf.Port})
		v.leaf.wantOnTop("Ports", row{"Port": leaf.Port, "Paused": ""})
		v.cable.wantCurve("This end: pausing the far end", "ens2f0 priority 3, at most", 0.9, 1)
	}},
	{name: "slow receiver, every switch counts time", scenario: "slow-receiver", options: scenario.Options{Shape: &model.Shape{
		Spines: 2, Leaves: 4, HostsPerLeaf: 3, SwitchOS: []model.Vendor{model.Cumulus}, Drivers: []model.Vendor{model.MLX5},
	}}, check: func(v views) {
		v.fabric.wantOnTop("Hosts that pause their switch", row{"Host": nic.System, "Basis": "measured"})
		v.fabric.wantRow("Most paused ports", row{"System": leaf.System, "Port": "swp1"})
		v.fabric.wantNoRows("Paused ports that count only frames")
		v.leaf.wantOnTop("Ports", row{"Port": "swp1", "Peer": nic.System})
		// The host takes 30% of its link's rate, so it pauses for the rest.
		v.leaf.wantCurve("Paused by the peer", "swp1 priority 3", 0.65, 0.75)
	}},
	{name: "incast", scenario: "incast", check: func(v views) {
		v.fabric.wantOnTop("Congested queues", row{"Switch": leaf.System, "Port": leaf.Port, "Queue": "3"})
		v.fabric.wantNoRows("Hosts that pause their switch")
		v.fabric.wantCurve("1. Marked", "by switches", 1000, many)
		v.fabric.wantCurve("2. CNPs sent", "sent", 1000, many)
		v.fabric.wantCurve("3. CNPs handled", "handled", 1000, many)
		v.leaf.wantOnTop("Queues", row{"Port": leaf.Port, "Queue": "3", "ECN": "1"})
		v.leaf.wantOnTop("Fastest flows", row{"To port": "4791"})
		v.cable.wantCurve("Far end: DCQCN", "1. marked", 1000, many)
		v.cable.wantCurve("This end: DCQCN", "2. CNPs sent", 1000, many)
		v.cable.wantCurve("This end: traffic", nic.Port+" received", 90e9, 101e9)
	}},
	{name: "notification point off", scenario: "np-off", alerts: []string{"RoCEDCQCNMissing"}, check: func(v views) {
		v.fabric.wantOnTop("Where the loop is broken", row{"System": nic.System, "Fault": "notification_point_off"})
		v.host.wantFigure("Tickets", "1")
		v.host.wantCurve("1. Marked", "mlx5_0/1", 1000, many)
		v.host.wantCurve("2. CNPs sent", "mlx5_0/1", 0, 0)
		v.host.wantRow("Port settings", row{"Setting": "DCQCN sends CNPs on priority 3", "Set to": "0"})
	}},
	{name: "watchdog", scenario: "watchdog", check: func(v views) {
		v.fabric.wantOnTop("Drops and errors", row{"System": leaf.System, "Port": leaf.Port})
		v.leaf.wantOnTop("Watchdog, by queue", row{"Port": leaf.Port, "Queue": "3"})
		v.leaf.wantCurve("Watchdog events", leaf.Port+" queue 3", 1, many)
	}},
	{name: "bad cable", scenario: "bad-cable", check: func(v views) {
		v.fabric.wantOnTop("Drops and errors", row{"System": leaf.System, "Port": leaf.Port, "Counter": "CRC errors", "Kind": "switch"})
		v.cable.wantCurve("Far end: drops and errors", leaf.Port+" CRC errors", 1, many)
	}},
	{name: "PFC off at one end", scenario: "healthy", alerts: []string{"RoCESettingDiffers"}, adjust: func(run *scenario.Run) {
		run.Fabric.Hosts[0].Ports[0].PFC[model.LosslessPriority] = false
		run.Fabric.Hosts[0].Ports[0].Peer.MTU = 1500
		run.Fabric.Hosts[1].Ports[0].MTU = 8000
	}, check: func(v views) {
		v.fabric.wantFigure("Ports set wrongly", "2")
		v.fabric.wantRow("Wrong settings", row{"System": nic.System, "Port": nic.Port})
		v.fabric.wantOnTop("Hosts that differ from the rest", row{"Host": "host02", "Setting": "mtu", "Found": "8000"})
		v.host.wantOnTop("Audit", row{"Verdict": "wrong"})
		v.cable.wantOnTop("Settings at both ends", row{"Comparison": "1"})
		v.cable.wantRow("Settings at both ends", row{"Setting": "PFC on priority 3", "This end": "0", "Far end": "1", "Comparison": "1"})
		v.cable.wantRow("Settings at both ends", row{"Setting": "Link rate, Gbit/s", "This end": "100", "Comparison": "0"})
		v.cable.wantRow("Settings at both ends", row{"Setting": "PFC watchdog", "This end": "", "Comparison": ""})
	}},
	{name: "both ends fall silent", scenario: "healthy", adjust: func(run *scenario.Run) {
		host := run.Fabric.Hosts[0]
		run.Fabric.At(run.FaultAt.Sub(run.Fabric.Epoch), func() { host.Silent, host.Leaf().Silent = true, true })
	}, alerts: []string{"RoCESwitchSilent"}, check: checkSilence},
}

func checkStorm(v views) {
	v.fabric.wantFigure("Pages", "1")
	v.fabric.wantFigure("Incidents", "1")
	v.fabric.wantFigure("Systems read", "22")
	v.fabric.wantFigure("Systems not read", "0")
	v.fabric.wantFigure("Ports set wrongly", "0")
	v.fabric.wantOnTop("Incidents, by origin", row{"System": nic.System, "Port": nic.Port, "Kind": "host", "Severity": "page"})
	v.fabric.wantOnTop("Alerts", row{"System": nic.System, "Port": nic.Port})
	v.fabric.wantOnTop("Hosts that pause their switch", row{"Host": nic.System, "Port": nic.Port, "Basis": "measured"})
	v.fabric.wantRow("Paused ports that count only frames", row{"System": leaf.System, "Port": leaf.Port})
	v.host.wantFigure("Pages", "1")
	v.host.wantOnTop("Ports", row{"Port": nic.Port, "Peer": leaf.System, "Peer's port": leaf.Port})
	v.leaf.wantOnTop("Ports", row{"Port": leaf.Port, "Peer": nic.System, "Paused": ""})
	v.cable.wantOnTop("Far end", row{"System": leaf.System, "Port": leaf.Port, "Kind": "switch", "Link": "1"})
	v.cable.wantCurve("This end: pausing the far end", nic.Port+" priority 3", 0.95, 1.01)
	v.cable.wantCurve("Far end: paused by this end", leaf.Port+" priority 3, at most", 0.95, 1)
	v.cable.wantCurve("This end: traffic", nic.Port+" received", 0, 1e9)
	v.cable.open("roce-cable", leaf).wantOnTop("Far end", row{"System": nic.System, "Port": nic.Port, "Kind": "host"})
}

func checkSilence(v views) {
	v.fabric.wantFigure("Systems read", "20")
	v.fabric.wantFigure("Systems not read", "2")
	v.fabric.wantFigure("Incidents", "unknown")
	v.fabric.wantRow("Blind spots", row{"System": nic.System, "Gap": "not scraped"})
	v.fabric.wantRow("Blind spots", row{"System": leaf.System, "Gap": "switch is silent", "Kind": "switch"})
	v.fabric.wantNoRows("Hosts that pause their switch", "Most paused ports", "Paused ports that count only frames", "Drops and errors", "RDMA loss", "Wrong settings")
	for _, title := range []string{"Pages", "Tickets", "Ports down", "Sources failing"} {
		v.host.wantFigure(title, "unknown")
	}
	v.leaf.wantFigure("Telemetry", "0")
	v.leaf.wantFigure("Tickets", "1")
	v.leaf.wantFigure("Ports down", "unknown")
	v.leaf.wantFigure("Queues shut", "unknown")
	v.cable.wantNoRows("This end", "Far end", "Settings at both ends")
	// The graphs still show the cable's past.
	v.cable.wantCurve("Far end: traffic", leaf.Port+" sent", 0, many)
}

// record adds the two signals that panels show and the model lacks.
func record(run *scenario.Run) *backfill.Recording {
	r := backfill.Record(run, scrapeInterval)
	r.Series = append(r.Series,
		sampleSeries(r, leaf.System, fabric.SharedBufferUsed.Sample(120, "1", "0", "no_drop")),
		sampleSeries(r, leaf.System, fabric.SwitchPathRejected.Sample(1, "/qos/interfaces")))
	return r
}

type query struct{ panel, refID string }

func TestScenarios(t *testing.T) {
	t.Parallel()
	withoutData := map[query]bool{}
	eachPanel(t, func(name string, _ document, p panelJSON) {
		for _, target := range p.Targets {
			withoutData[query{name, target.RefID}] = true
		}
	})
	told := 0
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			run := play(t, s.scenario, s.options)
			if s.adjust != nil {
				s.adjust(run)
			}
			l := newLab(t, record(run))
			if s.diagnosed {
				l.diagnose()
			}
			l.evaluate(s.alerts...)
			first := run.Fabric.Hosts[0].Ports[0]
			facing := scenario.Place{System: leaf.System, Port: first.Peer.Name}
			v := l.views(scenario.Place{System: nic.System, Port: first.Name}, facing)
			s.check(v)
			// From the other end too, so that each half of the cable meets a host and a switch.
			for _, view := range append(v.all(), l.open("roce-cable", facing)) {
				view.strikeOff(withoutData)
			}
			told++
		})
	}
	if told == len(stories) && len(withoutData) > 0 {
		t.Errorf("no scenario gives data to %v", slices.Collect(maps.Keys(withoutData)))
	}
}

// strikeOff removes the queries that have data here.
func (v view) strikeOff(withoutData map[query]bool) {
	for _, p := range v.Panels {
		for _, target := range p.Targets {
			if q := (query{v.UID + ": " + p.Title, target.RefID}); withoutData[q] && len(v.run(target)) > 0 {
				delete(withoutData, q)
				v.look(p)
			}
		}
	}
}

// look fails on stray columns, and on curves that share a name.
func (v view) look(p panelJSON) {
	switch p.Type {
	case "table":
		v.rows(p.Title)
	case "timeseries":
		v.curves(p.Title)
	}
}

func TestEmptyPrometheusShowsNothing(t *testing.T) {
	t.Parallel()
	recording := record(play(t, "idle", scenario.Options{}))
	recording.Series = nil
	l := newLab(t, recording)
	l.rules = nil
	for _, v := range l.views(scenario.Place{}, scenario.Place{}).all() {
		for _, p := range v.Panels {
			for _, target := range p.Targets {
				if got := v.run(target); len(got) > 0 {
					t.Errorf("%s: %s makes up %v", v.UID, p.Title, got)
				}
			}
		}
	}
}

// Each system is scraped twice, with more labels, and the cable's ends have names full of syntax.
func TestScrapeLabelsAndOddNamesChangeNothing(t *testing.T) {
	t.Parallel()
	odd := map[string]string{
		nic.System: `gpu"} or up{a="\`, nic.Port: `e'0$1|(x)`, leaf.System: `<b>leaf & 1?#%20`, leaf.Port: `Eth 1/1,[é]*\n`,
	}
	plain := record(play(t, "two-causes", scenario.Options{}))
	doubled := *plain
	doubled.Series = nil
	for _, series := range plain.Series {
		for _, collector := range []string{"a", "b"} {
			labels := map[string]string{"cluster": "east", "pod": collector}
			for _, label := range series.Labels {
				labels[label.Name] = label.Value
				if name, ok := odd[label.Value]; ok {
					labels[label.Name] = name
				}
			}
			copied := newSeries(plain, series.Name, labels, 0)
			copied.Values = series.Values
			doubled.Series = append(doubled.Series, copied)
		}
	}
	want := newLab(t, plain).views(nic, leaf).all()
	got := newLab(t, &doubled).views(
		scenario.Place{System: odd[nic.System], Port: odd[nic.Port]}, scenario.Place{System: odd[leaf.System], Port: odd[leaf.Port]}).all()

	// Ties may give a table other rows, but with the same values.
	values := func(v view, target targetJSON) (values []string) {
		for _, sample := range v.run(target) {
			values = append(values, format(sample.Value))
		}
		slices.Sort(values)
		return values
	}
	for i, v := range want {
		for _, p := range v.Panels {
			for _, target := range p.Targets {
				if a, b := values(got[i], target), values(v, target); !slices.Equal(a, b) {
					t.Errorf("%s: %s, query %s gives %v, want %v", v.UID, p.Title, target.RefID, a, b)
				}
			}
		}
	}
}
