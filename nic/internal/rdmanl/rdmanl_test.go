package rdmanl

import (
	"encoding/binary"
	"testing"

	"github.com/google/go-cmp/cmp"

	"roce_exporter/nic/internal/nl"
	"roce_exporter/nic/internal/raw"
)

func table(counters raw.Counters) []byte {
	const attrEntry = 81
	var b []byte
	for i, name := range counters.Names {
		entry := nl.Append(nil, attrCounterName, []byte(name+"\x00"))
		b = nl.Append(b, attrEntry, nl.Append(entry, attrCounterValue, binary.NativeEndian.AppendUint64(nil, counters.Values[i])))
	}
	return b
}

func TestDecodeFollowsTheNames(t *testing.T) {
	var got raw.Counters
	for _, want := range []raw.Counters{
		{Names: []string{"sent_pkts", "Nak Sequence Error"}, Values: []uint64{1 << 40, 2}},
		{Names: []string{"sent_pkts", "RTO"}, Values: []uint64{3, 4}},
		{Names: []string{"sent_pkts"}, Values: []uint64{5}},
	} {
		reply := table(want)
		decodeCounters(reply, &got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if allocations := testing.AllocsPerRun(10, func() { decodeCounters(reply, &got) }); allocations > 0 {
			t.Errorf("the same names again took %v allocations", allocations)
		}
	}
}
