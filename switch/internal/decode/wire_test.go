package decode

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
)

type typedValue struct {
	value *gnmi.TypedValue
	// want is empty for a value that no counter can have.
	want string
}

func typedValues() map[string]typedValue {
	values := map[string]typedValue{}
	for text, want := range map[string]string{
		`uint_val: 18446744073709551615`: "18446744073709552000", `uint_val: 0`: "0", `int_val: 300`: "300", `int_val: -1`: "",
		`float_val: 1.5`: "1.5", `double_val: 0.1`: "0.1", `decimal_val: {digits: 125 precision: 2}`: "1.25",
		`string_val: "7"`: "7", `ascii_val: "8"`: "8", `bool_val: true`: "1", `bool_val: false`: "0",
		`leaflist_val: {element: {uint_val: 9}}`: "9", `leaflist_val: {element: {leaflist_val: {}}}`: "",
		`json_val: "10"`: "10", `json_ietf_val: "11"`: "11", `bytes_val: "12"`: "", ``: "",
	} {
		var value gnmi.TypedValue
		if err := prototext.Unmarshal([]byte(text), &value); err != nil {
			panic(err)
		}
		values[text] = typedValue{&value, want}
	}
	return values
}

func TestEveryTypeOfValue(t *testing.T) {
	for text, test := range typedValues() {
		r := newRig(t, "eos")
		result := r.stream.Apply(received(update(ethernet1+inOctets, test.value)), r.now)
		if test.want != "" {
			r.want("port_received", "port_received_bytes Ethernet1 "+test.want)
		} else if result.Bad != 1 || len(r.lines()) > 0 {
			t.Errorf("%s gave %+v and %q", text, result, r.lines())
		}
	}
}

func field(tag uint64, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendVarint(nil, tag), content)
}

// Protobuf lets fields come in any order, and a later gNMI may add some.
func TestPrefixMayComeLastAndAmongUnknownFields(t *testing.T) {
	r := newRig(t, "eos")
	unknown := field(1000<<3|delimited, []byte("x"))
	notification := slices.Concat(received(number(inOctets, 5)).notification, unknown, received(&gnmi.Notification{Prefix: path(ethernet1)}).notification)
	r.sendWire([][]byte{slices.Concat(unknown, field(responseUpdate, notification))})
	r.want("port_received", "port_received_bytes Ethernet1 5")
}

func TestACutMessageIsReportedAndGivesNoValue(t *testing.T) {
	wire := wireForm(asResponse(number(ethernet1+inOctets, 774306502487)))
	r := newRig(t, "eos")
	for length := 1; length < len(wire); length++ {
		if result := r.stream.Apply(ReadResponse(wire[:length]), r.now); !errors.Is(result.Err, errNotProtobuf) {
			t.Errorf("%d of %d bytes gave %+v", length, len(wire), result)
		}
	}
	r.want("")
}

func TestABrokenUpdateCostsOnlyItself(t *testing.T) {
	r := newRig(t, "eos")
	notification := slices.Concat(field(notificationUpdate, []byte{0xff}), received(number(ethernet1+inOctets, 5)).notification)
	if result := r.stream.Apply(ReadResponse(field(responseUpdate, notification)), r.now); result.Bad != 1 || result.Values != 1 {
		t.Errorf("%+v", result)
	}
}

func TestAMessageOfTinyFieldsTakesNoMemory(t *testing.T) {
	r := newRig(t, "eos")
	wire := field(responseUpdate, slices.Repeat(field(notificationUpdate, nil), 500_000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r.sendWire([][]byte{wire})
	runtime.ReadMemStats(&after)
	if grown := after.TotalAlloc - before.TotalAlloc; grown > uint64(len(wire)/10) {
		t.Errorf("%d bytes for a message of %d", grown, len(wire))
	}
}

func TestAFloodOfDeletesIsCutShortAndLeavesNothingStale(t *testing.T) {
	r := newRig(t, "eos")
	for port := range 1000 {
		r.send(number(fmt.Sprintf("/interfaces/interface[name=Ethernet%d]", port)+inOctets, 1))
	}
	flood := slices.Repeat(received(deletion(ethernet1)).notification, 100_000)
	last := received(deletion(ethernet2)).notification
	if result := r.stream.Apply(ReadResponse(field(responseUpdate, slices.Concat(flood, last))), r.now); result.OverLimit != 1 {
		t.Errorf("%+v", result)
	}
	r.want("port_received_bytes Ethernet2 ")
}
