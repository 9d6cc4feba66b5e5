package fabric

import (
	"slices"
	"strings"
	"testing"
)

// TestReleasedNamesStay holds the names that rules, dashboards and users' own queries are written against.
func TestReleasedNamesStay(t *testing.T) {
	for labels, names := range map[string]string{
		"device device_port": `cnp_sent_total cnp_handled_total cnp_ignored_total ecn_marked_packets_received_total out_of_sequence_total
			rdma_received_bytes_total rdma_sent_bytes_total`,
		"device device_port port driver": "rdma_port_info",
		"port priority": `pfc_frames_received_total pfc_frames_sent_total pfc_pause_received_seconds_total pfc_pause_sent_seconds_total pfc_enabled
			priority_received_bytes_total priority_sent_bytes_total`,
		"port priority point":        "dcqcn_enabled",
		"port queue":                 "queue_ecn_marked_packets_total queue_dropped_packets_total queue_sent_bytes_total queue_depth_bytes pfc_watchdog_events_total",
		"port":                       "port_up port_speed_bytes_per_second port_received_bytes_total port_sent_bytes_total",
		"port peer_system peer_port": "link_info",
		"":                           "switch_up switch_last_update_timestamp_seconds switch_sample_interval_seconds",
		"system_kind":                "system_info",
	} {
		want := strings.Fields(labels)
		for name := range strings.FieldsSeq(names) {
			signal, found := Lookup("roce_" + name)
			if !found {
				t.Errorf("roce_%s is gone", name)
				continue
			}
			got := signal.Labels
			if strings.HasSuffix(name, "_info") {
				got = got[:min(len(got), len(want))]
			}
			if !slices.Equal(got, want) {
				t.Errorf("roce_%s has the labels %v, want %v", name, signal.Labels, want)
			}
		}
	}
}

func TestNamesAreUnique(t *testing.T) {
	for _, signal := range Catalogue() {
		if first, _ := Lookup(signal.Name); first != signal {
			t.Errorf("%s is declared twice", signal.Name)
		}
	}
}
