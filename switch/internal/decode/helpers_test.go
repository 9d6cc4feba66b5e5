package decode

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/protobuf/proto"

	"roce_exporter/internal/fabric"
	"roce_exporter/switch/internal/table"
)

const maxAge = 30 * time.Second

var builtin = sync.OnceValue(table.Builtin)

// rig is a store with one stream that has subscribed to every path, and a clock.
type rig struct {
	testing.TB
	table  *table.Table
	store  *Store
	stream *Stream
	now    time.Time
}

func newRig(tb testing.TB, os string) *rig {
	return newLimitedRig(tb, os, Limits{})
}

func newLimitedRig(tb testing.TB, os string, limits Limits) *rig {
	tb.Helper()
	t, ok := builtin().Get(os)
	if !ok {
		tb.Fatalf("no table %q", os)
	}
	r := &rig{TB: tb, table: t, store: NewStore(t, limits), now: time.Now()}
	r.stream = r.open(maxAge)
	return r
}

// open starts a stream for the named groups, or for all.
func (r *rig) open(maxAge time.Duration, groups ...string) *Stream {
	var paths []*table.Path
	for _, group := range r.table.Groups {
		if len(groups) == 0 || slices.Contains(groups, group.Name) {
			paths = append(paths, group.Paths...)
		}
	}
	return r.store.Open(paths, maxAge)
}

func (r *rig) reconnect() {
	r.stream.Close()
	r.stream = r.open(maxAge)
}

func (r *rig) wait(d time.Duration) { r.now = r.now.Add(d) }

// send applies notifications that must be faultless.
func (r *rig) send(notifications ...*gnmi.Notification) {
	r.Helper()
	for _, n := range notifications {
		if result := r.stream.Apply(received(n), r.now); result.Err != nil {
			r.Fatalf("%+v", result)
		}
	}
}

// lines returns the current samples whose names match, as "name labels... value" without roce_ and _total.
func (r *rig) lines(prefixes ...string) []string {
	r.Helper()
	var lines []string
	seen := map[string]bool{}
	for _, sample := range r.store.Samples(r.now) {
		series := seriesText(sample)
		if seen[series] || len(sample.Labels) != len(sample.Signal.Labels) {
			r.Fatalf("%s is doubled or has the wrong labels", series)
		}
		seen[series] = true
		line := series + " " + strconv.FormatFloat(sample.Value, 'f', -1, 64)
		if len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(line, p) }) {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func seriesText(sample fabric.Sample) string {
	series := strings.TrimSuffix(strings.TrimPrefix(sample.Signal.Name, "roce_"), "_total")
	for _, label := range sample.Labels {
		if label == "" {
			label = "-"
		}
		series += " " + label
	}
	return series
}

// want checks that the samples that start with prefix are exactly these.
func (r *rig) want(prefix string, want ...string) {
	r.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), r.lines(prefix), cmpopts.EquateEmpty()); diff != "" {
		r.Errorf("samples %q (-want +got):\n%s", prefix, diff)
	}
}

// has checks that these are among the samples.
func (r *rig) has(want ...string) {
	r.Helper()
	all := r.lines()
	for _, line := range want {
		if !slices.Contains(all, line) {
			r.Errorf("no sample %q among %q", line, r.lines(line[:strings.LastIndexByte(line, ' ')]))
		}
	}
}

func wireForm(response *gnmi.SubscribeResponse) []byte {
	wire, err := proto.Marshal(response)
	if err != nil {
		panic(err)
	}
	return wire
}

func asResponse(n *gnmi.Notification) *gnmi.SubscribeResponse {
	return &gnmi.SubscribeResponse{Response: &gnmi.SubscribeResponse_Update{Update: n}}
}

// received returns a notification as it comes off the wire.
func received(n *gnmi.Notification) Response { return ReadResponse(wireForm(asResponse(n))) }

var synced = ReadResponse(wireForm(&gnmi.SubscribeResponse{Response: &gnmi.SubscribeResponse_SyncResponse{SyncResponse: true}}))

func path(text string) *gnmi.Path {
	parsed, err := table.ParsePath(text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func update(at string, value *gnmi.TypedValue) *gnmi.Notification {
	return &gnmi.Notification{Update: []*gnmi.Update{{Path: path(at), Val: value}}}
}

func number(at string, value uint64) *gnmi.Notification {
	return update(at, &gnmi.TypedValue{Value: &gnmi.TypedValue_UintVal{UintVal: value}})
}

func word(at, value string) *gnmi.Notification {
	return update(at, &gnmi.TypedValue{Value: &gnmi.TypedValue_StringVal{StringVal: value}})
}

func tree(at, format string, args ...any) *gnmi.Notification {
	if len(args) > 0 {
		format = fmt.Sprintf(format, args...)
	}
	return update(at, &gnmi.TypedValue{Value: &gnmi.TypedValue_JsonVal{JsonVal: []byte(format)}})
}

func deletion(at string) *gnmi.Notification {
	return &gnmi.Notification{Delete: []*gnmi.Path{path(at)}}
}
