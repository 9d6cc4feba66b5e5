package nxapi

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"roce_exporter/internal/fabric"
)

// absent stands for a source that gives no value.
const absent = -1

func TestCountersAcrossChangesOfSource(t *testing.T) {
	type step struct{ gNMI, nxapi, want float64 }
	for name, test := range map[string]struct {
		signal *fabric.Signal
		steps  []step
	}{
		"frames, there and back": {fabric.PFCFramesSent, []step{
			{100, absent, 100}, {110, 9000, 100}, {120, 9005, 105}, {130, absent, 105}, {137, absent, 112}, {140, 9900, 112}, {150, 9901, 113},
		}},
		"frames start at the switch's count": {fabric.PFCFramesSent, []step{{0, 500, 500}, {0, 510, 510}}},
		"counters cleared":                   {fabric.PFCFramesSent, []step{{absent, 500, 500}, {absent, 3, 503}, {absent, 4, 504}}},
		"both sources pause":                 {fabric.PFCFramesSent, []step{{5, absent, 5}, {absent, absent, absent}, {9, absent, 9}}},
		"old events are not new":             {fabric.WatchdogEvents, []step{{0, 5, 0}, {0, 6, 1}, {0, absent, 1}, {0, 6, 1}}},
		"nor without gNMI":                   {fabric.WatchdogEvents, []step{{absent, 5, 0}, {5, absent, 0}, {6, absent, 1}}},
		"a sound gNMI count is kept":         {fabric.WatchdogEvents, []step{{5, 5, 5}, {6, 6, 6}}},
		"an event that gNMI missed":          {fabric.WatchdogEvents, []step{{0, 5, 0}, {0, absent, 0}, {0, 6, 1}}},
		"an event that both saw counts once": {fabric.WatchdogEvents, []step{{5, 5, 5}, {5, absent, 5}, {6, absent, 6}, {6, 6, 6}, {7, 7, 7}, {7, absent, 7}}},
		"a restart during an outage":         {fabric.WatchdogEvents, []step{{0, 5, 0}, {0, absent, 0}, {0, 0, 0}, {0, 1, 1}}},
		"gNMI comes to agree":                {fabric.WatchdogEvents, []step{{0, absent, 0}, {0, 5, 0}, {absent, 6, 1}, {6, absent, 1}, {7, absent, 2}}},
	} {
		t.Run(name, func(t *testing.T) {
			samples := func(value float64) []fabric.Sample {
				if value == absent {
					return nil
				}
				return []fabric.Sample{test.signal.Sample(value, "Ethernet1/1", "3")}
			}
			var merger Merger
			for i, step := range test.steps {
				got := merger.Merge(samples(step.gNMI), samples(step.nxapi))
				if diff := cmp.Diff(seriesOf(t, samples(step.want)), seriesOf(t, got)); diff != "" {
					t.Fatalf("step %d: %s", i, diff)
				}
			}
		})
	}
}

func TestChoiceOfSource(t *testing.T) {
	var fromGNMI, fromNXAPI []fabric.Sample
	for _, port := range []string{"plain", "mapped", "unstated"} {
		fromGNMI = append(fromGNMI, fabric.PFCFramesSent.Sample(1, port, "3"))
		fromNXAPI = append(fromNXAPI, fabric.PFCFramesSent.Sample(2, port, "3"), fabric.PFCOperational.Sample(1, port))
	}
	fromGNMI = append(fromGNMI,
		fabric.PriorityQueueInfo.Sample(1, "plain", "3", "3"), fabric.PFCEnabled.Sample(0, "plain", "3"),
		fabric.PriorityQueueInfo.Sample(1, "mapped", "2", "3"), fabric.PriorityQueueInfo.Sample(1, "mapped", "3", "3"))
	got := seriesOf(t, MergeOnce(fromGNMI, fromNXAPI))
	for name, want := range (series{
		"pfc_frames_sent_total{plain,3}": 1, "pfc_frames_sent_total{mapped,3}": 2, "pfc_frames_sent_total{unstated,3}": 2,
		// What gNMI states stands, and a negotiated priority follows the operational state.
		"pfc_enabled{plain,3}": 0, "pfc_enabled{mapped,2}": 1,
	}) {
		if value, ok := got[name]; !ok || value != want {
			t.Errorf("%s = %v (present: %v), want %v", name, value, ok, want)
		}
	}
}
