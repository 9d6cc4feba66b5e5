package nic

import (
	"fmt"
	"testing"
	"time"
)

const (
	sentFile  = port0 + "counters/port_xmit_data"
	sentBytes = "rdma_sent_bytes_total{mlx5_0,1}"
)

// traffic has the same count in every counter, as the files and as the statistics show it.
func traffic(inFiles, inStatistics uint64) files {
	host := files{statistics0: "rx_prio3_pause: 8\n"}
	for _, names := range [][2]string{{"rx", "rcv"}, {"tx", "xmit"}} {
		direction, file := names[0], names[1]
		host[port0+"counters/port_"+file+"_data"] = fmt.Sprint(inFiles / 4)
		host[port0+"counters/port_"+file+"_packets"] = fmt.Sprint(inFiles)
		for _, unit := range []string{"bytes", "packets"} {
			host[statistics0] += fmt.Sprintf("%s_vport_rdma_unicast_%s: %d\n%[1]s_vport_rdma_multicast_%[2]s: %[4]d\n",
				direction, unit, inStatistics-inStatistics/3, inStatistics/3)
		}
	}
	return host
}

func TestTrafficComesFromStatisticsThatAgree(t *testing.T) {
	inBubble(t, connectX(), func(t *testing.T, h *scriptedHost) {
		for i := range uint64(12) {
			h.change(traffic(1e6*(i+1), 1e6*(i+1)+400))
			want := 1e6*float64(i+1) + 400
			if i%6 == 0 {
				want -= 400
			}
			h.after(t, 5*time.Second).expect(t, page{sentBytes: want, "rdma_received_packets_total{mlx5_0,1}": want})
		}
		h.expectOpened(t, map[string]int{sentFile: 2})
	})
}

func TestTrafficComesFromFilesOtherwise(t *testing.T) {
	bond := files{net + "bond0/bonding/slaves": "rt0\n", net + "bond0/lower_rt0.link": "../rt0", net + "rt0/master.link": "../bond0"}
	for name, c := range map[string]struct {
		host files
		want float64
	}{
		"statistics that stay 0":     {traffic(1e6, 0), 1e6},
		"statistics that count more": {traffic(1e6, 2e6), 1e6},
		"no traffic yet":             {traffic(0, 0), 0},
		"a bond":                     {traffic(1e6, 1e6).with(bond), 1e6},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, connectX().with(c.host), func(t *testing.T, h *scriptedHost) {
				for range 3 {
					h.after(t, time.Second).expect(t, page{sentBytes: c.want})
				}
				h.expectOpened(t, map[string]int{sentFile: 3})
			})
		})
	}
}

// Prometheus would take the slightest fall for a reset, and the whole count for new traffic.
func TestIdleTrafficIsTheSameFromEitherPlace(t *testing.T) {
	for _, count := range []uint64{1e6 + 3, 1<<53 + 7, 1<<62 + 1<<9 + 3} {
		inBubble(t, connectX().with(traffic(count, count)), func(t *testing.T, h *scriptedHost) {
			fromFile := h.after(t, 0)[sentBytes]
			h.after(t, time.Second).expect(t, page{sentBytes: fromFile})
			h.expectOpened(t, map[string]int{sentFile: 1})
		})
	}
}

func TestTrafficGoesBackToFilesWhenStatisticsBlock(t *testing.T) {
	inBubble(t, connectX().with(traffic(1e6, 1e6)), func(t *testing.T, h *scriptedHost) {
		h.after(t, 0)
		h.stall(statistics0, time.Minute)
		h.change(traffic(2e6, 2e6))
		h.after(t, time.Second).expect(t, page{sentBytes: absent, "cnp_sent_total{mlx5_0,1}": 12})
		h.after(t, time.Second).expect(t, page{sentBytes: 2e6})
	})
}
