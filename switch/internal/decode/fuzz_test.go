package decode

import (
	"encoding/json"
	"errors"
	"math"
	"testing"
	"unicode/utf8"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/protobuf/proto"

	"roce_exporter/switch/internal/table"
)

// survive applies a response under every table, and checks what must hold whatever a switch sends.
func survive(t *testing.T, response Response) {
	const limit = 200
	for _, os := range builtin().Names() {
		r := newLimitedRig(t, os, Limits{Series: limit})
		r.stream.Apply(response, r.now)
		r.stream.Apply(synced, r.now)
		r.lines()
		r.wait(aliasPatience)
		if count := len(r.lines()); count > limit || r.store.held > limit {
			t.Fatalf("%s: %d samples, %d held", os, count, r.store.held)
		}
		for _, sample := range r.store.Samples(r.now) {
			if !utf8.ValidString(seriesText(sample)) || !(sample.Value >= 0) || math.IsInf(sample.Value, 0) {
				t.Fatalf("%s: %q is %v", os, seriesText(sample), sample.Value)
			}
		}
		r.stream.Close()
		r.wait(retention)
		if left := r.lines(); len(left) > 0 || r.store.held != 0 {
			t.Fatalf("%s: %q and %d held after the stream ended", os, left, r.store.held)
		}
	}
}

func FuzzJSONTree(f *testing.F) {
	f.Add("/System", nxosQueueTree(1).Update[0].Val.GetJsonVal())
	f.Add(physIf, []byte(`[{"priorflowctrl-items":{"mode":1},"phys-items":{"operSpeed":"100G","resetCtr":2},"id":"eth1/1"}]`))
	f.Add("/COUNTERS/Ethernet*/Queues", []byte(`{"etp1:3":{"PFC_WD_STATUS":"stormed","SAI_QUEUE_STAT_BYTES":"5"}}`))
	f.Add("/", []byte(`{"PORT_QOS_MAP":{"Ethernet0":{"pfc_enable":"3-4","dscp_to_tc_map":"a"}},"DSCP_TO_TC_MAP":{"a":{"26":"3"}}}`))
	f.Add("/LANZ", []byte(`{"congestion":{"congestionRecord":{"intfName":"Ethernet6","queueSize":1,"trafficClass":3}},"config":{"configRecord":{"segmentSize":16}}}`))
	f.Add("/lldp/interfaces", []byte(`{"interface":[{"name":"Ethernet1","neighbors":{"neighbor":[{"id":"1","state":{"port-id":["a",1]}}]}}]}`))
	f.Fuzz(func(t *testing.T, at string, data []byte) {
		if _, err := table.ParsePath(at); err == nil && utf8.ValidString(at) {
			survive(t, received(tree(at, "%s", data)))
		}
	})
}

// FuzzResponse also holds our reader against protobuf's: it must not call broken what that accepts.
func FuzzResponse(f *testing.F) {
	for _, n := range append(vxlanLeaf(), number(ethernet1+stuck, 1), deletion(ethernet1)) {
		f.Add(wireForm(asResponse(n)))
	}
	for _, typed := range typedValues() {
		f.Add(wireForm(asResponse(update(ethernet1+inOctets, typed.value))))
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		survive(t, ReadResponse(wire))
		r := newRig(t, "eos")
		if err := r.stream.Apply(ReadResponse(wire), r.now).Err; errors.Is(err, errNotProtobuf) && proto.Unmarshal(wire, &gnmi.SubscribeResponse{}) == nil {
			t.Fatalf("valid protobuf gave %v", err)
		}
	})
}

// FuzzScanner holds our scanner against encoding/json: it must read whatever that accepts, and alike.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{` {"a" : [1, -2.5E+3, true, null, {}, [ ]], "b\"":"\\"} `, `"eight by\"tes and \u00e9 more\\"`, `"`, `{"a":tru}`, `[1,]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newLimitedRig(t, "eos", Limits{Depth: len(data) + 1})
		if result := r.stream.Apply(received(tree("/lldp/interfaces", "%s", `{"other":`+string(data)+`}`)), r.now); json.Valid(data) && result.Err != nil {
			t.Fatalf("valid JSON gave %v", result.Err)
		}
		var want string
		if s := (scanner{data: data}); s.peek() == '"' && utf8.Valid(data) && json.Unmarshal(data, &want) == nil {
			if got := string(s.text()); got != want {
				t.Fatalf("read %q, want %q", got, want)
			}
		}
	})
}
