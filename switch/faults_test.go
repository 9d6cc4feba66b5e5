package switches

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"

	"roce_exporter/switch/internal/link"
)

func TestAllSwitchesRestartAtOnce(t *testing.T) {
	fleet := newFleet(t)
	fakes := map[string]*fakeSwitch{}
	var targets []Target
	for i := range 16 {
		name := fmt.Sprint("leaf", i)
		fakes[name] = (&fakeSwitch{}).start(t)
		target := fakes[name].target(name)
		target.SampleInterval = 500 * time.Millisecond
		targets = append(targets, target)
	}
	fleet.run(targets...)
	for name := range fakes {
		fleet.awaitAllGroups(name)
	}

	for _, fake := range fakes {
		fake.leaves.Store(framesLeaf, `"1"`)
		fake.powerOff()
	}
	for name := range fakes {
		got := fleet.await(name, "several failures", func(p page) bool { return p[gnmiErrors(link.Connect)] > 2 })
		if got[up] != 0 || len(got.matching("roce_p")) > 0 || !got.has(lastSeen) {
			t.Errorf("%s is off and shows %v", name, got)
		}
	}
	for _, fake := range fakes {
		fake.powerOn()
	}
	for name := range fakes {
		if got := fleet.awaitAllGroups(name); got[frames] != 1 {
			t.Errorf("%s: %s = %v after the restart", name, frames, got[frames])
		}
	}
	if lines := strings.Count(fleet.log(), "reason=connect"); lines != len(fakes) {
		t.Errorf("want one line a switch in:\n%s", fleet.log())
	}
}

// hangingProxy forwards connections until it is frozen. Then it holds them open and passes nothing.
type hangingProxy struct {
	address string
	frozen  atomic.Bool
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func startProxy(t *testing.T, to string) *hangingProxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	proxy := &hangingProxy{address: listener.Addr().String()}
	forward := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			if proxy.frozen.Load() {
				return len(p), nil
			}
			return to.Write(p)
		}), from)
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", to)
			if err != nil {
				near.Close()
				continue
			}
			go forward(near, far)
			go forward(far, near)
		}
	}()
	t.Cleanup(func() { listener.Close() })
	return proxy
}

func TestConnectionThatHangsWithoutClosing(t *testing.T) {
	fleet := newFleet(t)
	fleet.tune = impatient
	fake := (&fakeSwitch{}).start(t)
	proxy := startProxy(t, fake.address)
	target := fake.target("leaf1")
	target.Addresses, target.Timeout = []string{proxy.address}, time.Second
	fleet.run(target)
	fleet.awaitAllGroups("leaf1")

	proxy.frozen.Store(true)
	got := fleet.awaitError("leaf1", link.Connect)
	if got[up] != 0 || len(got.matching("roce_p")) > 0 || got[gnmiErrors(link.Silent)] == 0 {
		t.Errorf("behind a hung connection: %v", got)
	}
	proxy.frozen.Store(false)
	fleet.awaitAllGroups("leaf1")
}

func TestLaterAddressIsUsed(t *testing.T) {
	fleet := newFleet(t)
	off, fake := (&fakeSwitch{}).start(t), (&fakeSwitch{}).start(t)
	off.powerOff()
	hung := startProxy(t, fake.address)
	hung.frozen.Store(true)
	target := fake.target("leaf1")
	target.Addresses, target.Timeout = []string{off.address, hung.address, fake.address}, 500*time.Millisecond
	fleet.run(target)
	fleet.awaitAllGroups("leaf1")
}

func TestSwitchClockThatJumpsCostsNoSample(t *testing.T) {
	fleet := newFleet(t)
	const year = 365 * 24 * time.Hour
	var offset, count atomic.Int64
	fake := (&fakeSwitch{serve: func(c *fakeCall) error {
		return c.repeat(func() {
			value := count.Load()
			c.notify(&gnmi.Notification{Timestamp: time.Now().UnixNano() + offset.Load(), Update: []*gnmi.Update{jsonUpdate(framesLeaf, fmt.Sprint(value))}})
		})
	}}).start(t)
	fleet.run(fake.target("leaf1"))
	for _, jump := range []time.Duration{0, year, -year, -100 * year, 0} {
		offset.Store(int64(jump))
		want := float64(count.Add(1))
		got := fleet.await("leaf1", "the value after the jump", func(p page) bool { return p[frames] == want && p.has(lastSeen) })
		if age := time.Since(time.UnixMilli(int64(got[lastSeen] * 1000))); got[up] != 1 || age < -time.Second || age > deadline {
			t.Errorf("after a jump of %s: %v", jump, got)
		}
	}
	if fleet.log() != "" {
		t.Errorf("the jumps were logged:\n%s", fleet.log())
	}
}
