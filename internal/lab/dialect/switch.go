package dialect

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/protobuf/proto"

	"roce_exporter/internal/fabric"
)

// Switch is the changing state of a switch. It is safe for concurrent use.
//
// Any number of servers may serve one Switch. Each reply is encoded once for all of them, so a few
// Switches can stand in for hundreds at little cost.
type Switch struct {
	dialect *dialect
	// clockAhead is a time.Duration.
	clockAhead atomic.Int64

	mu      sync.Mutex
	current *state
}

// NewSwitch returns a silent switch. The OS is one of Names.
func NewSwitch(os string) (*Switch, error) {
	d, err := lookup(os)
	if err != nil {
		return nil, err
	}
	s := &Switch{dialect: d}
	s.current = s.newState(fabric.Reading{})
	return s, nil
}

// Set replaces what the switch reports. With a reading that has no ports, it falls silent: its
// connections stay open and nothing is sent on them.
func (s *Switch) Set(reading fabric.Reading) {
	next := s.newState(reading)
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.current.replaced)
	s.current = next
}

// SetClockAhead makes the timestamps of later readings wrong by d.
func (s *Switch) SetClockAhead(d time.Duration) { s.clockAhead.Store(int64(d)) }

func (s *Switch) now() time.Time { return time.Now().Add(time.Duration(s.clockAhead.Load())) }

func (s *Switch) state() *state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// state is one reading, and what has been made of it so far.
type state struct {
	reading  fabric.Reading
	ports    func() []*port
	tree     func() *node
	replaced chan struct{}

	mu      sync.Mutex
	samples map[string][]*gnmi.SubscribeResponse
}

func (s *Switch) newState(reading fabric.Reading) *state {
	ports := sync.OnceValue(func() []*port { return portsOf(reading) })
	return &state{
		reading: reading,
		ports:   ports,
		tree: sync.OnceValue(func() *node {
			root := &node{}
			s.dialect.render(root, reading.System, ports())
			return root
		}),
		replaced: make(chan struct{}),
		samples:  map[string][]*gnmi.SubscribeResponse{},
	}
}

func (s *state) silent() bool { return len(s.ports()) == 0 }

// sample returns all that a subscription covers.
func (s *state) sample(sub *subscription) ([]*gnmi.SubscribeResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if responses, ok := s.samples[sub.id]; ok {
		return responses, nil
	}
	responses, err := sub.encode(sub.notifications(sub.data(s)))
	if err == nil {
		s.samples[sub.id] = responses
	}
	return responses, err
}

// subscription is one path of a request.
type subscription struct {
	dialect *dialect
	now     func() time.Time
	request *gnmi.SubscriptionList
	*gnmi.Subscription
	address []*gnmi.PathElem
	// id is the same for subscriptions that get the same replies.
	id string
}

func (sub *subscription) data(s *state) *node {
	if picked := s.tree().pick(sub.address); picked != nil {
		return picked
	}
	return &node{}
}

func (sub *subscription) notifications(data *node) []*gnmi.Notification {
	return sub.dialect.shapes[sub.request.GetEncoding()](data, sub.request, sub.GetPath())
}

// changes returns what an ON_CHANGE subscription is told of the step from one state to another.
func (sub *subscription) changes(from, to *state) ([]*gnmi.SubscribeResponse, error) {
	before, after := sub.data(from), sub.data(to)
	gone, changed := before.goneFrom(after, nil), after.changedSince(before)
	if sub.dialect.wholeValues && (changed != nil || len(gone) > 0) {
		return to.sample(sub)
	}
	var notifications []*gnmi.Notification
	if len(gone) > 0 {
		// What is gone from the subscribed part may still be in the whole tree, with other leaves.
		notifications = append(notifications, &gnmi.Notification{Delete: before.goneFrom(to.tree(), nil)})
	}
	if changed != nil {
		notifications = append(notifications, sub.notifications(changed)...)
	}
	return sub.encode(notifications)
}

// encode returns responses that hold their own wire form as unknown fields, so that sending one
// costs no more than a copy.
func (sub *subscription) encode(notifications []*gnmi.Notification) ([]*gnmi.SubscribeResponse, error) {
	stamp := sub.now().Add(-sub.dialect.timestampAge).UnixNano()
	responses := make([]*gnmi.SubscribeResponse, len(notifications))
	for i, notification := range notifications {
		notification.Timestamp = stamp
		wire, err := proto.Marshal(&gnmi.SubscribeResponse{Response: &gnmi.SubscribeResponse_Update{Update: notification}})
		if err != nil {
			return nil, err
		}
		responses[i] = &gnmi.SubscribeResponse{}
		responses[i].ProtoReflect().SetUnknown(wire)
	}
	return responses, nil
}
