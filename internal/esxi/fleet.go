// Package esxi polls VMware ESXi hosts over the vSphere API, and only ever reads.
package esxi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"roce_exporter/internal/fabric"
	switches "roce_exporter/switch"
)

// startGap lies between the first polls of two hosts, and so spreads all their later ones.
const startGap = 20 * time.Millisecond

// Fleet polls a set of hosts in the background. Its methods are safe for concurrent use.
type Fleet struct {
	logger     *slog.Logger
	loginPause time.Duration
	// hosts is replaced whole, so that no reader waits for a reload.
	hosts atomic.Pointer[map[string]*host]

	changing sync.Mutex
	closed   bool
}

// New returns a fleet with no hosts. The logger may be nil.
func New(logger *slog.Logger) *Fleet {
	f := &Fleet{logger: cmp.Or(logger, slog.New(slog.DiscardHandler)), loginPause: loginPause}
	f.hosts.Store(&map[string]*host{})
	return f
}

// Validate returns the error with which Apply would refuse targets. It contacts no host.
func Validate(targets []switches.Target) error {
	_, err := planAll(targets)
	return err
}

func planAll(targets []switches.Target) (map[string]plan, error) {
	plans := map[string]plan{}
	for _, target := range targets {
		if _, taken := plans[target.Name]; taken {
			return nil, fmt.Errorf("two targets are named %q", target.Name)
		}
		p, err := newPlan(target)
		if err != nil {
			return nil, fmt.Errorf("target %q: %w", target.Name, err)
		}
		plans[target.Name] = p
	}
	return plans, nil
}

// Apply makes targets the fleet's hosts. One that did not change keeps its session, and may try a
// refused login once more. On error nothing changes.
func (f *Fleet) Apply(targets []switches.Target) error {
	plans, err := planAll(targets)
	if err != nil {
		return err
	}
	f.changing.Lock()
	defer f.changing.Unlock()
	if f.closed {
		return errors.New("the fleet is closed")
	}
	f.replace(plans)
	return nil
}

func (f *Fleet) replace(plans map[string]plan) {
	before := *f.hosts.Load()
	after := make(map[string]*host, len(plans))
	var delay time.Duration
	for name, p := range plans {
		if h := before[name]; h != nil && reflect.DeepEqual(h.plan, p) {
			h.allowLogin()
			after[name] = h
			continue
		}
		after[name] = startHost(p, delay%p.interval, f.loginPause, f.logger.With("system", name))
		delay += startGap
	}
	f.hosts.Store(&after)
	var stopping sync.WaitGroup
	for name, h := range before {
		if after[name] != h {
			stopping.Go(h.stop)
		}
	}
	stopping.Wait()
}

// Names returns the hosts' names, sorted.
func (f *Fleet) Names() []string {
	return slices.Sorted(maps.Keys(*f.hosts.Load()))
}

// Read returns what the last poll of a host found. It never waits for the host.
func (f *Fleet) Read(name string) (fabric.Reading, bool) {
	h, ok := (*f.hosts.Load())[name]
	if !ok {
		return fabric.Reading{}, false
	}
	return *h.reading.Load(), true
}

// WaitSynced waits until every host has been polled once, with or without success, or ctx ends.
func (f *Fleet) WaitSynced(ctx context.Context) error {
	for _, h := range *f.hosts.Load() {
		select {
		case <-h.polled:
		case <-h.stopped:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Close logs out of every host and waits for that.
func (f *Fleet) Close() {
	f.changing.Lock()
	defer f.changing.Unlock()
	f.closed = true
	f.replace(nil)
}
