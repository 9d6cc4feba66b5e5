package decode

import (
	"fmt"
	"strings"

	"github.com/openconfig/gnmi/proto/gnmi"

	"roce_exporter/internal/fabric"
)

const benchPorts = 64

// workload is one sample of the PFC and queue counters of a switch, with the leaves beside them that we
// do not use.
type workload struct {
	os    string
	round []*gnmi.Notification
}

func (w workload) wireForms() (round [][]byte) {
	for _, n := range w.round {
		round = append(round, wireForm(asResponse(n)))
	}
	return round
}

func (r *rig) sendWire(round [][]byte) {
	for _, wire := range round {
		if result := r.stream.Apply(ReadResponse(wire), r.now); result.Err != nil {
			r.Fatalf("%+v", result)
		}
	}
}

func workloads() map[string]workload {
	return map[string]workload{
		"leaves":          {"eos", eosLeaves(false)},
		"prefixed-leaves": {"eos", eosLeaves(true)},
		"nxos-tree":       {"nxos", []*gnmi.Notification{nxosQueueTree(benchPorts)}},
		"sonic-tree":      {"sonic", sonicTrees()},
	}
}

// eosLeaves has one leaf to a notification or, with prefixes, one container.
func eosLeaves(prefixed bool) (round []*gnmi.Notification) {
	add := func(container, leaves string) {
		batch := &gnmi.Notification{Prefix: path(container)}
		for leaf := range strings.FieldsSeq(leaves) {
			batch.Update = append(batch.Update, number(leaf, 774306502487).Update...)
			if !prefixed {
				round = append(round, number(container+"/"+leaf, 774306502487))
			}
		}
		if prefixed {
			round = append(round, batch)
		}
	}
	for port := range benchPorts {
		for n := range fabric.Priorities {
			add(fmt.Sprintf("/interfaces/interface[name=Ethernet%d]/ethernet/pfc/priorities/priority[index=%d]/state", port, n),
				"in-frames out-frames pfc-on-total-rx-time rx-transitions")
			add(fmt.Sprintf("/qos/interfaces/interface[interface-id=Ethernet%d]/output/queues/queue[name=%d]/state", port, n),
				"transmit-pkts transmit-octets dropped-pkts ecn-marked-pkts")
		}
	}
	return round
}

// members gives each name a count, of the mixed lengths that real counters have.
func members(prefix, names string) string {
	var members []string
	for i, name := range strings.Fields(names) {
		members = append(members, fmt.Sprintf(`"%s%s":"%s"`, prefix, name, []string{"0", "774306502487", "214479"}[i%3]))
	}
	return strings.Join(members, ",")
}

func nxosQueueTree(ports int) *gnmi.Notification {
	counters := members("", `currQueueDepth dropBytes dropPackets ingQDepthBytes ingQDropPackets maxQueueDepth mcCurrQueueDepth mcDropBytes
		mcDropPackets mcTxBytes mcTxPackets pfcRxPpp pfcTxPpp pfcwdFlushedPackets pfcwdRestoredCount pfcwdShutdownCount randDropBytes
		randDropPackets randEcnMarkedPackets txBytes txPackets ucCurrQueueDepth ucDropBytes ucDropPackets ucTxBytes ucTxPackets`)
	var entries []string
	for port := range ports {
		var queues []string
		for _, queue := range strings.Fields("-default 1 2 3 4 5 6 7") {
			queues = append(queues, fmt.Sprintf(`{"cmapName":"c-out-8q-q%s",%s,"pmapName":"QOS_EGRESS_PORT","statType":"queuing"}`, queue, counters))
		}
		entries = append(entries, fmt.Sprintf(`{"name":"eth1/%d","pmap-items":{"name":"QOS_EGRESS_PORT"},"queCmap-items":{"QueuingStats-list":[%s]}}`, port+1, strings.Join(queues, ",")))
	}
	return tree("/System", `{"ipqos-items":{"queuing-items":{"policy-items":{"out-items":{"intf-items":{"If-list":[%s]}}}}}}`, strings.Join(entries, ","))
}

func sonicTrees() []*gnmi.Notification {
	portCounters := "IF_IN_OCTETS IF_OUT_OCTETS IF_IN_DISCARDS IF_OUT_DISCARDS IF_IN_ERRORS IF_OUT_ERRORS IF_IN_UCAST_PKTS IF_OUT_UCAST_PKTS"
	for n := range fabric.Priorities {
		portCounters += fmt.Sprintf(" PFC_%d_RX_PKTS PFC_%[1]d_TX_PKTS PFC_%[1]d_RX_PAUSE_DURATION_US PFC_%[1]d_ON2OFF_RX_PKTS", n)
	}
	var aliases, ports, queues []string
	for port := range benchPorts {
		aliases = append(aliases, fmt.Sprintf(`"Ethernet%d":{"alias":"etp%d"}`, port*4, port))
		ports = append(ports, fmt.Sprintf(`"etp%d":{%s}`, port, members("SAI_PORT_STAT_", portCounters)))
		for n := range fabric.Priorities {
			queues = append(queues, fmt.Sprintf(`"etp%d:%d":{%s}`, port, n,
				members("SAI_QUEUE_STAT_", "BYTES CURR_OCCUPANCY_BYTES DROPPED_BYTES DROPPED_PACKETS PACKETS WRED_ECN_MARKED_PACKETS")))
		}
	}
	return []*gnmi.Notification{
		tree("/PORT", "{%s}", strings.Join(aliases, ",")),
		tree("/COUNTERS/Ethernet*", "{%s}", strings.Join(ports, ",")),
		tree("/COUNTERS/Ethernet*/Queues", "{%s}", strings.Join(queues, ",")),
	}
}
