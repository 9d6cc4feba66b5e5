package audit_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"roce_exporter/internal/audit"
	"roce_exporter/internal/fabric"
)

// rest returns, for each sample of the signal on the port, its other labels.
func rest(r fabric.Reading, signal *fabric.Signal, port string) string {
	var found []string
	for _, s := range r.Samples {
		if s.Signal == signal && s.Labels[0] == port {
			found = append(found, strings.Join(s.Labels[1:], "|"))
		}
	}
	slices.Sort(found)
	return strings.Join(found, " ")
}

func TestExportAddsProfileAndFindings(t *testing.T) {
	d := nexus()
	pfcMode("off")(d)
	got := audit.Export(d.Reading, ignoring("Ethernet1/2"), audit.Options{})
	for _, c := range []struct {
		signal     *fabric.Signal
		port, want string
	}{
		{fabric.AuditFinding, eth, "pfc|wrong|mode off|on for priority 3"},
		{fabric.PortProfileInfo, eth, "gpu|pfc+dcqcn"},
		{fabric.ProfilePriorityInfo, eth, "3"},
		{fabric.PortProfileInfo, "Ethernet1/2", "front-end|ignore"},
		{fabric.ProfilePriorityInfo, "Ethernet1/2", ""},
		{fabric.PortProfileInfo, "mgmt0", ""},
		{fabric.AuditFinding, "mgmt0", ""},
	} {
		if got := rest(got, c.signal, c.port); got != c.want {
			t.Errorf("%s on %s: got %q, want %q", c.signal.Name, c.port, got, c.want)
		}
	}
}

func TestExportTrimsSwitches(t *testing.T) {
	const every = "0 1 2 3 4 5 6 7"
	noSettings := func(d *device) {
		d.drop(fabric.PFCEnabled)
		d.drop(fabric.DSCPQueue)
		d.drop(fabric.ClassifierAttached)
	}
	for _, c := range []struct {
		name               string
		profiles           fabric.Profiles
		options            audit.Options
		change             func(*device)
		priorities, queues string
	}{
		{"by the profile", full, audit.Options{}, func(*device) {}, "3", "3 7"},
		{"by the settings", nil, audit.Options{}, func(*device) {}, "3", "3 7"},
		{"by the profile alone", full, audit.Options{}, noSettings, "3", "3 6"},
		{"nothing says", nil, audit.Options{}, noSettings, every, every},
		{"asked for all", full, audit.Options{AllQueues: true}, func(*device) {}, every, every},
		{"PFC forgotten on this port", nil, audit.Options{}, pfcMode("off"), "3", "3 7"},
		{"RoCE in the wrong queue", full, audit.Options{}, func(d *device) { d.set(fabric.DSCPQueue, 1, eth, "26") }, "3", "1 3 7"},
		{"the switch's own map", nil, audit.Options{}, func(d *device) {
			d.set(fabric.PriorityQueueInfo, 1, eth, "3", "2")
			d.set(fabric.PriorityQueueInfo, 1, "Ethernet1/2", "3", "2")
		}, "3", "2 7"},
		{"a queue that is no number", full, audit.Options{}, func(d *device) { d.set(fabric.QueueSentBytes, 1, eth, "UC3") }, "3", "3 7 UC3"},
		{"ignored", ignoring(eth), audit.Options{}, func(*device) {}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := nexus()
			c.change(d)
			got := audit.Export(d.Reading, c.profiles, c.options)
			if got := rest(got, fabric.PFCFramesReceived, eth); got != c.priorities {
				t.Errorf("priorities %q, want %q", got, c.priorities)
			}
			if got := rest(got, fabric.QueueSentBytes, eth); got != c.queues {
				t.Errorf("queues %q, want %q", got, c.queues)
			}
		})
	}
}

func TestExportTrimsOnlyTheDSCPMapOfHosts(t *testing.T) {
	d := connectX()
	tos("rdma_cm", 8)(d)
	got := audit.Export(d.Reading, nil, audit.Options{})
	if got, want := rest(got, fabric.DSCPPriority, "eth0"), "2 24 25 26 27 28 29 30 31 48"; got != want {
		t.Errorf("code points %q, want %q", got, want)
	}
	if got, want := rest(got, fabric.PFCFramesReceived, "eth0"), "0 1 2 3 4 5 6 7"; got != want {
		t.Errorf("priorities %q, want %q", got, want)
	}
}

// Devices send anything, in any order, and scrapes share the reading.
func TestExportOfDamagedReadings(t *testing.T) {
	originals := []fabric.Reading{connectX().Reading, nexus().Reading}
	rapid.Check(t, func(t *rapid.T) {
		reading := rapid.SampledFrom(originals).Draw(t, "reading")
		profiles := rapid.SampledFrom([]fabric.Profiles{nil, full, {{Name: "p", Mode: fabric.ModeECNOnly}}}).Draw(t, "profiles")
		reading.Samples = slices.Clone(reading.Samples)
		for range 30 {
			i := rapid.IntRange(0, len(reading.Samples)-1).Draw(t, "sample")
			reading.Samples[i].Value = rapid.SampledFrom([]float64{0, 1, 8, 64, -1, 1e30, math.Inf(1)}).Draw(t, "value")
		}
		for range 10 {
			i := rapid.IntRange(0, len(reading.Samples)-1).Draw(t, "lost")
			reading.Samples = slices.Delete(reading.Samples, i, i+1)
		}
		before := describe(reading)
		forward := describe(audit.Export(reading, profiles, audit.Options{}))
		audit.Judge(reading, profiles)
		if diff := cmp.Diff(before, describe(reading)); diff != "" {
			t.Fatalf("the argument changed:\n%s", diff)
		}
		slices.Reverse(reading.Samples)
		backward := describe(audit.Export(reading, profiles, audit.Options{}))
		slices.Sort(forward)
		slices.Sort(backward)
		if diff := cmp.Diff(forward, backward); diff != "" {
			t.Fatalf("the order of samples matters:\n%s", diff)
		}
		if len(slices.Compact(forward)) != len(backward) {
			t.Fatal("a series appears twice")
		}
	})
}

func describe(r fabric.Reading) []string {
	lines := make([]string, len(r.Samples))
	for i, s := range r.Samples {
		lines[i] = fmt.Sprint(s.Signal.Name, s.Labels, s.Value)
	}
	return lines
}

func BenchmarkExport(b *testing.B) {
	host := newHost()
	for i := range 8 {
		host.addConnectX(fmt.Sprint("eth", i), fmt.Sprint("mlx5_", i), "")
	}
	for name, d := range map[string]*device{"host of 8 NICs": host, "switch of 64 ports": newSwitch("nxos", 64)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				audit.Export(d.Reading, full, audit.Options{})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(d.Samples)), "ns/sample")
		})
	}
}
