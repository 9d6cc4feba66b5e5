package dcbnl

import (
	"encoding/binary"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"roce_exporter/nic/internal/nl"
	"roce_exporter/nic/internal/raw"
)

// The reply is synthetic. The kernel tests hold the same code against the dcb tool.
func TestDecode(t *testing.T) {
	ets, pfc, buffer := make([]byte, 59), make([]byte, 136), make([]byte, 44)
	ets[0], ets[3+2], ets[19+2], ets[27+3] = 1, 70, 2, 2
	pfc[1] = 0x08
	binary.NativeEndian.PutUint16(pfc[4:], 300)
	buffer[3] = 1
	binary.NativeEndian.PutUint32(buffer[12:], 156096)
	const otherApp = 2
	apps := nl.Append(nl.Append(nil, attrApp, binary.NativeEndian.AppendUint16([]byte{5, 3}, 26)), otherApp, []byte{255, 1, 0, 0})
	ieee := nl.Append(nl.Append(nl.Append(nl.Append(nil, ieeeETS, ets), ieeePFC, pfc), ieeeBuffer, buffer), ieeeAppTable|unix.NLA_F_NESTED, apps)
	reply := nl.Append(nl.Append(nil, attrIEEE, ieee), attrDCBX, []byte{0x0d})

	want := raw.DCB{
		Mode: new(uint32(0x0d)), PFCMask: new(uint32(8)), Delay: new(uint32(300)), Willing: new(uint32(1)),
		PriorityClass: &[8]uint32{3: 2}, ClassAlgorithm: &[8]uint32{2: 2}, ClassBandwidth: &[8]uint32{2: 70},
		PriorityBuffer: &[8]uint32{3: 1}, BufferSize: &[8]uint32{1: 156096}, Apps: []raw.App{{Selector: 5, Priority: 3, Protocol: 26}},
	}
	if diff := cmp.Diff(want, decode(reply)); diff != "" {
		t.Error(diff)
	}
	for size := range len(ieee) {
		if diff := cmp.Diff(raw.DCB{}, decode(reply[:size])); diff != "" {
			t.Errorf("cut to %d bytes: %s", size, diff)
		}
	}
}
