package kernel_test

import (
	"encoding/json"
	"testing"
)

// rxeCounters pairs metrics with Soft-RoCE's names.
var rxeCounters = map[string]string{
	"roce_rdma_sent_packets_total":      "sent_pkts",
	"roce_rdma_received_packets_total":  "rcvd_pkts",
	"roce_out_of_sequence_total":        "out_of_seq_request",
	"roce_sequence_naks_received_total": "rcvd_seq_err",
	"roce_retransmissions_total":        "completer_retry_err",
	"roce_retries_exceeded_total":       "retry_exceeded_err",
	"roce_duplicate_requests_total":     "duplicate_request",
	"roce_rnr_naks_received_total":      "rcvd_rnr_err",
	"roce_out_of_buffer_total":          "send_rnr_err",
}

// kernelCounters asks iproute2, which shares no code with us.
func (g *guest) kernelCounters(t *testing.T, device string) values {
	t.Helper()
	var links []map[string]json.RawMessage
	output := g.run(t, "rdma -j statistic show link %s/1", device)
	if err := json.Unmarshal([]byte(output), &links); err != nil || len(links) != 1 {
		t.Fatalf("%v in %s", err, output)
	}
	counters := values{}
	for metric, name := range rxeCounters {
		var value float64
		if err := json.Unmarshal(links[0][name], &value); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		counters[metric] = value
	}
	return counters
}

func testCountersAfterLoss(t *testing.T, g *guest) {
	g.run(t, "tc qdisc add dev veth0 root netem loss 2%%; rdma-traffic -u 14 -n 30; tc qdisc del dev veth0 root")
	p := g.scrape(t)
	p.expect(t, "device=rxe0", g.kernelCounters(t, "rxe0"))
	p.expect(t, "device=rxe1", g.kernelCounters(t, "rxe1"))
	if p.value(t, "roce_out_of_sequence_total device=rxe1") == 0 || p.value(t, "roce_sequence_naks_received_total device=rxe0") == 0 {
		t.Error("the loss left no trace")
	}
	p.expect(t, "", values{
		"roce_rdma_port_info device=rxe0 port=veth0": 1,
		"roce_port_up port=veth1":                    1,
		"roce_cnp_sent_total":                        absent,
		"roce_source_success source=rdma":            1,
		"roce_source_success source=ethtool":         1,
		"roce_source_success source=dcb":             1,
	})
	if uid := g.run(t, "stat -c %%u /proc/$(cat /tmp/pid)"); uid != "65534" {
		t.Errorf("the daemon runs as user %s", uid)
	}
}

// In its own namespaces a process sees no netdev of the host, and no counters in sysfs.
func testPod(t *testing.T, g *guest) {
	g.run(t, "rdma-traffic -n 5")
	g.write(t, "/tmp/pod", "set -e; mount -t sysfs sys /sys; test ! -e /sys/class/net/veth0\n"+asNobody("dump"))
	p := parsePage(t, g.run(t, "unshare -n -m sh /tmp/pod"+withoutComments))
	p.expect(t, "device=rxe0", g.kernelCounters(t, "rxe0"))
	p.expect(t, "", values{"roce_port_up": absent, "roce_source_success source=rdma": 1})
}

func testDeviceMadeAgain(t *testing.T, g *guest) {
	const received = "roce_rdma_received_packets_total device=rxe1"
	g.run(t, "rdma-traffic -n 5")
	if g.scrape(t).value(t, received) == 0 {
		t.Fatal("no traffic")
	}

	g.run(t, "rdma link delete rxe1")
	g.scrape(t).expect(t, "", values{
		received: absent, "roce_port_up port=veth1": absent, "roce_rdma_devices": 1, "roce_source_success source=rdma": 1,
	})
	g.run(t, "rdma link add rxe1 type rxe netdev veth1")
	g.scrape(t).expect(t, "", values{received: 0, "roce_rdma_port_info device=rxe1 port=veth1": 1})

	// Between two scrapes, as at a driver reload: the name is the same, and the kernel's index is not.
	g.run(t, "rdma link delete rxe1; rdma link add rxe1 type rxe netdev veth1; rdma-traffic -n 5")
	g.scrape(t).expect(t, "device=rxe1", g.kernelCounters(t, "rxe1"))
}

func testBondAndVLAN(t *testing.T, g *guest) {
	g.run(t, `ip link add bond0 type bond mode active-backup
		ip link set %s master bond0; ip link set %s master bond0; ip link set bond0 up
		ip link add link bond0 name bond0.7 type vlan id 7; ip addr add 198.51.100.1/24 dev bond0.7; ip link set bond0.7 up
		ip link add link %s name vlan8 type vlan id 8; ip link set %[3]s up; ip link set vlan8 up; ip addr add 203.0.113.1/24 dev vlan8`,
		firstMember, secondMember, mlx5)
	t.Cleanup(func() { g.run(t, "ip link delete bond0; ip link delete vlan8") })
	g.plug(t, "bond0", mlx5)
	g.setStatistics(t, firstMember, "rx_prio3_pause: 61")
	g.setStatistics(t, secondMember, "rx_prio3_pause: 71")
	g.setStatistics(t, mlx5, "rx_prio3_pause: 81")
	g.run(t, "dcb pfc set dev %s prio-pfc 3:on", firstMember)

	g.dump(t).expect(t, "", values{
		"roce_rdma_port_info device=r_bond0 bond=bond0 port=" + firstMember:  1,
		"roce_rdma_port_info device=r_bond0 bond=bond0 port=" + secondMember: 1,
		"roce_pfc_frames_received_total port=" + firstMember:                 61,
		"roce_pfc_frames_received_total port=" + secondMember:                71,
		"roce_out_of_sequence_total device=r_bond0":                          0,
		"roce_port_up port=bond0":                                            absent,
		"roce_audit_finding check=bond verdict=wrong port=" + secondMember:   1,
		"roce_rdma_address_info device=r_bond0 address=198.51.100.1":         1,

		"roce_rdma_port_info device=r_tnic0 port=" + mlx5:           1,
		"roce_pfc_frames_received_total port=" + mlx5:               81,
		"roce_rdma_address_info device=r_tnic0 address=203.0.113.1": 1,
		"roce_rdma_vlan_tagged device=r_tnic0":                      1,
		"roce_rdma_vlan_tagged device=rxe0":                         0,
		"roce_port_up port=vlan8":                                   absent,
		"roce_source_success source=ethtool":                        1,
		"roce_source_success source=dcb":                            1,
	})
}
