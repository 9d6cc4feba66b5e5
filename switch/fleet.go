package switches

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"roce_exporter/internal/fabric"
)

// startGap lies between the starts of two switches. A switch samples in step with its subscription,
// so this spreads the work of a large fleet over the interval for good.
const startGap = 20 * time.Millisecond

// Options configure a Fleet.
type Options struct {
	// Logger may be nil.
	Logger *slog.Logger
}

// Fleet holds the streams to a set of switches. Its methods are safe for concurrent use.
type Fleet struct {
	logger *slog.Logger
	// members is replaced whole, so that no reader waits for a reload.
	members atomic.Pointer[roster]

	changing sync.Mutex
	closed   bool
}

// New returns a fleet with no switches.
func New(options Options) *Fleet {
	f := &Fleet{logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
	f.members.Store(newRoster(nil))
	return f
}

// Apply makes targets the fleet's switches, and touches only those that changed. On error nothing
// changes. The caller must not change the targets afterwards.
func (f *Fleet) Apply(targets []Target, tables *Tables) error {
	plans, err := planAll(targets, tables)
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

func planAll(targets []Target, tables *Tables) ([]plan, error) {
	set := tables.orBuiltin()
	var plans []plan
	named := map[string]bool{}
	for _, target := range targets {
		if named[target.Name] {
			return nil, fmt.Errorf("two targets are named %q", target.Name)
		}
		named[target.Name] = true
		p, err := newPlan(target, set)
		if err != nil {
			return nil, err
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func (f *Fleet) replace(plans []plan) {
	before := f.members.Load().byName
	after := make(map[string]*member, len(plans))
	var fresh, gone []*member
	for _, p := range plans {
		m := before[p.target.Name]
		if m == nil || !m.plan.same(p) {
			m = newMember(p, m, f.logger)
			fresh = append(fresh, m)
		}
		after[p.target.Name] = m
	}
	f.members.Store(newRoster(after))
	for name, m := range before {
		if after[name] != m {
			m.cancel()
			gone = append(gone, m)
		}
	}
	// The old calls end before the new ones start, since a switch allows only a few.
	for _, m := range gone {
		m.workers.Wait()
	}
	for i, m := range fresh {
		m.start(time.Duration(i) * startGap % min(m.plan.stream.Interval, defaultSampleInterval))
	}
}

// Names returns the switches' names, sorted.
func (f *Fleet) Names() []string {
	return slices.Sorted(maps.Keys(f.members.Load().byName))
}

// Read returns the latest values of one switch. It never waits for the switch.
func (f *Fleet) Read(name string) (fabric.Reading, bool) {
	members := f.members.Load()
	m, ok := members.byName[name]
	if !ok {
		return fabric.Reading{}, false
	}
	reading := m.read()
	members.namePeerPorts(reading.Samples)
	return reading, true
}

// WaitSynced waits until every switch has sent all its values or has failed once, or ctx ends.
func (f *Fleet) WaitSynced(ctx context.Context) error {
	for _, m := range f.members.Load().byName {
		if err := m.waitSettled(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close ends every stream and waits for that.
func (f *Fleet) Close() {
	f.changing.Lock()
	defer f.changing.Unlock()
	f.closed = true
	f.replace(nil)
}
