package stream

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"roce_exporter/switch/internal/decode"
	"roce_exporter/switch/internal/link"
	"roce_exporter/switch/internal/table"
)

// call is one Subscribe RPC.
type call struct {
	group *table.Group
	paths []*table.Path
	// expectDenial is set when the paths were refused before, so that a denial is not about the login.
	expectDenial bool
	// onTurn, if set, runs when the next call may open.
	onTurn func()
	// onResponse also gets the wire form. Neither is good after it returns.
	onResponse func(response decode.Response, wire []byte)
}

// subscribe makes a call when its turn comes, and returns what ended it: ctx's cause, or a fault.
// A fault that is not the call's own also ends the session.
func (s *session) subscribe(ctx context.Context, c call) error {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	passTurn := sync.OnceFunc(func() {
		<-s.turn
		if c.onTurn != nil {
			c.onTurn()
		}
	})
	// This runs after the session is ended below, so that no call follows a refused login.
	defer passTurn()
	// A call that is never answered does not hold up the others for good.
	defer time.AfterFunc(s.patience()*2/3, passTurn).Stop()

	err := s.receive(ctx, c, passTurn)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	now := s.clock.now()
	s.answered.set(now)
	accepted := s.accepted.get()
	fault := s.config.Scrubber.CallFault(err, c.expectDenial || accepted > 0 && now-accepted < s.patience())
	if fault.Reason == link.Login || fault.Reason == link.Keepalive || !s.conn.Usable() {
		s.end(fault)
	}
	return fault
}

func (s *session) receive(ctx context.Context, c call, onAccepted func()) error {
	accepted := false
	return s.conn.Stream(ctx, s.request(c.group, c.paths), func(wire []byte) error {
		response := decode.ReadResponse(wire)
		if refusal := response.Refusal; refusal != nil {
			return status.Error(cmp.Or(codes.Code(refusal.Code), codes.Unknown), refusal.Message)
		}
		if !accepted {
			accepted = true
			s.answered.set(s.clock.now())
			s.accepted.set(s.clock.now())
			s.update(func(p *Progress) { p.LoggedIn = true })
			onAccepted()
		}
		c.onResponse(response, wire)
		return nil
	})
}

func (s *session) request(group *table.Group, paths []*table.Path) *gnmi.SubscribeRequest {
	list := &gnmi.SubscriptionList{Mode: gnmi.SubscriptionList_STREAM, Encoding: s.encoding}
	// NX-OS wants no prefix at all.
	if target := cmp.Or(s.config.CacheTarget, group.Target); target != "" {
		list.Prefix = &gnmi.Path{Target: target}
	}
	for _, path := range paths {
		subscription := &gnmi.Subscription{Path: path.GNMI, Mode: group.Mode}
		if s.config.CacheTarget != "" {
			subscription.Path = withWildcards(s.table, path.GNMI)
		}
		if group.Mode == gnmi.SubscriptionMode_SAMPLE {
			subscription.SampleInterval = uint64(s.config.Interval) * uint64(group.Pace)
		}
		list.Subscription = append(list.Subscription, subscription)
	}
	return &gnmi.SubscribeRequest{Request: &gnmi.SubscribeRequest_Subscribe{Subscribe: list}}
}

// withWildcards spells out a path's missing keys, since a cache matches nothing for an omitted key.
func withWildcards(osTable *table.Table, path *gnmi.Path) *gnmi.Path {
	path = proto.CloneOf(path)
	node := osTable.Root
	for _, elem := range path.Elem {
		if node = node.Child([]byte(elem.Name)); node == nil {
			break
		}
		keys := map[string]string{}
		for _, key := range node.ListKeys {
			keys[key] = "*"
		}
		maps.Copy(keys, elem.Key)
		elem.Key = keys
	}
	return path
}
