package dialect

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"golang.org/x/sync/errgroup"
)

const defaultInterval = 10 * time.Second

// call is one Subscribe call.
type call struct {
	device        *Switch
	once          bool
	subscriptions []*subscription

	mu     sync.Mutex // gRPC allows one sender at a time
	stream gnmi.GNMI_SubscribeServer
}

func newCall(device *Switch, request *gnmi.SubscriptionList, stream gnmi.GNMI_SubscribeServer) (*call, error) {
	d := device.dialect
	if err := d.check(request); err != nil {
		return nil, err
	}
	c := &call{device: device, once: request.GetMode() == gnmi.SubscriptionList_ONCE, stream: stream}
	for _, asked := range request.GetSubscription() {
		address, err := d.address(request.GetPrefix(), asked.GetPath())
		if err != nil {
			return nil, err
		}
		c.subscriptions = append(c.subscriptions, &subscription{
			dialect: d, now: device.now, request: request, Subscription: asked, address: address,
			id: fmt.Sprint(request.GetEncoding(), request.GetPrefix(), asked.GetPath()),
		})
	}
	return c, nil
}

func (c *call) run(ctx context.Context) error {
	first, err := c.firstSpoken(ctx, c.device.state())
	if err != nil {
		return err
	}
	for _, sub := range c.subscriptions {
		if err := c.send(first.sample(sub)); err != nil {
			return err
		}
	}
	synced := &gnmi.SubscribeResponse{Response: &gnmi.SubscribeResponse_SyncResponse{SyncResponse: true}}
	if err := c.stream.Send(synced); err != nil || c.once {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, sub := range c.subscriptions {
		if sub.GetMode() == gnmi.SubscriptionMode_ON_CHANGE {
			group.Go(func() error { return c.sendChanges(ctx, sub, first) })
		} else {
			group.Go(func() error { return c.sendSamples(ctx, sub) })
		}
	}
	return group.Wait()
}

// firstSpoken returns s, or if s is silent the next state that is not.
func (c *call) firstSpoken(ctx context.Context, s *state) (*state, error) {
	if !s.silent() {
		return s, nil
	}
	return c.after(ctx, s)
}

// after waits for a later state than s that is not silent.
func (c *call) after(ctx context.Context, s *state) (*state, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-s.replaced:
		}
		if s = c.device.state(); !s.silent() {
			return s, nil
		}
	}
}

func (c *call) sendSamples(ctx context.Context, sub *subscription) error {
	ticker := time.NewTicker(cmp.Or(time.Duration(sub.GetSampleInterval()), defaultInterval))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
		if s := c.device.state(); !s.silent() {
			if err := c.send(s.sample(sub)); err != nil {
				return err
			}
		}
	}
}

func (c *call) sendChanges(ctx context.Context, sub *subscription, sent *state) error {
	for {
		next, err := c.after(ctx, sent)
		if err != nil {
			return err
		}
		if err := c.send(sub.changes(sent, next)); err != nil {
			return err
		}
		sent = next
	}
}

// send takes the results of state.sample or subscription.changes.
func (c *call) send(responses []*gnmi.SubscribeResponse, err error) error {
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, response := range responses {
		if err := c.stream.Send(response); err != nil {
			return err
		}
	}
	return nil
}
