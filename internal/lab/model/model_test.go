package model_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"roce_exporter/internal/fabric"
	"roce_exporter/internal/lab/model"
)

const line = 100 * model.Gbps

// small has 12 hosts on Cumulus switches, which count paused time in both directions.
func small(os ...model.Vendor) *model.Fabric {
	if len(os) == 0 {
		os = []model.Vendor{model.Cumulus}
	}
	return model.LeafSpine(model.Shape{Spines: 2, Leaves: 4, HostsPerLeaf: 3, SwitchOS: os, SampleInterval: 250 * time.Millisecond})
}

// values holds samples by metric name, system and labels, with spaces between.
type values map[string]float64

func read(f *model.Fabric) values {
	v := values{}
	for _, reading := range f.Readings() {
		for _, s := range reading.Samples {
			v[key(s.Signal, reading.System, s.Labels...)] = s.Value
		}
	}
	return v
}

func key(signal *fabric.Signal, system string, labels ...string) string {
	return strings.Join(append([]string{signal.Name, system}, labels...), " ")
}

// rates advances the fabric, and returns by how much a second each value rose.
func rates(f *model.Fabric, over time.Duration) values {
	before := read(f)
	f.Advance(over)
	v := read(f)
	for k := range v {
		v[k] = (v[k] - before[k]) / over.Seconds()
	}
	return v
}

func (v values) port(signal *fabric.Signal, p *model.Port) float64 {
	return v[key(signal, p.Device.Name, p.Name)]
}

func (v values) lossless(signal *fabric.Signal, p *model.Port) float64 {
	return v[key(signal, p.Device.Name, p.Name, "3")]
}

func (v values) rdma(signal *fabric.Signal, host *model.Device) float64 {
	return v[key(signal, host.Name, host.NIC.RDMADevice, "1")]
}

func (v values) sum(signal *fabric.Signal) (sum float64) {
	for k, value := range v {
		if strings.HasPrefix(k, signal.Name+" ") {
			sum += value
		}
	}
	return sum
}

func between(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s is %g, want %g to %g", what, got, low, high)
	}
}

// incast has one host of each other leaf send to the first host.
func incast(f *model.Fabric, queuePairs int) (receiver, sender *model.Device) {
	for _, i := range []int{3, 6, 9} {
		f.AddFlow(model.Flow{From: f.Hosts[i], To: f.Hosts[0], Rate: 0.7 * line, QueuePairs: queuePairs})
	}
	return f.Hosts[0], f.Hosts[3]
}

func TestLawsHoldUnderAnyLoad(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f := model.LeafSpine(model.Shape{
			Spines: 2, Leaves: 2, HostsPerLeaf: 3, SwitchOS: []model.Vendor{model.Cumulus}, SampleInterval: 250 * time.Millisecond,
			UplinkSpeed: rapid.SampledFrom([]float64{line, 4 * line}).Draw(t, "uplinks"), Seed: rapid.Uint64().Draw(t, "seed"),
		})
		for _, d := range f.Switches() {
			d.Switch.Watchdog = 0
		}
		host := rapid.IntRange(0, len(f.Hosts)-1)
		for range rapid.IntRange(1, 12).Draw(t, "flows") {
			from := host.Draw(t, "from")
			f.AddFlow(model.Flow{
				From: f.Hosts[from], To: f.Hosts[(from+rapid.IntRange(1, 5).Draw(t, "to"))%6],
				Rate: rapid.Float64Range(0.01, 1.2).Draw(t, "rate") * line, QueuePairs: rapid.SampledFrom([]int{1, 128}).Draw(t, "connections"),
			})
		}
		f.Hosts[host.Draw(t, "slow")].NIC.Drain = rapid.SampledFrom([]float64{model.Unlimited, 0.3 * line, 0}).Draw(t, "drain")
		f.Advance(2 * time.Second)
		for _, broken := range brokenLaws(f, read(f), 2) {
			t.Error(broken)
		}
	})
}

func brokenLaws(f *model.Fabric, v values, seconds float64) (broken []string) {
	equal := func(what string, a, b, rounding float64) {
		// Each counter in a sum is rounded down to a whole byte or packet.
		if math.Abs(a-b) > 1e-9*max(a, b)+rounding {
			broken = append(broken, fmt.Sprintf("%s: %g and %g differ", what, a, b))
		}
	}
	atMost := func(what string, a, limit float64) {
		if a > limit*(1+1e-6) {
			broken = append(broken, fmt.Sprintf("%s: %g is over %g", what, a, limit))
		}
	}
	for _, d := range f.Devices {
		var in, out float64
		for _, p := range d.Ports {
			at := d.Name + " " + p.Name
			sent, paused := v.port(fabric.PortSentBytes, p), v.lossless(fabric.PFCPauseReceived, p)
			in, out = in+v.port(fabric.PortReceivedBytes, p), out+sent
			equal("bytes across "+at, sent, v.port(fabric.PortReceivedBytes, p.Peer), 0)
			equal("paused time across "+at, paused, v.lossless(fabric.PFCPauseSent, p.Peer), 0)
			equal("frames across "+at, v.lossless(fabric.PFCFramesReceived, p), v.lossless(fabric.PFCFramesSent, p.Peer), 0)
			atMost("bytes of "+at, sent, p.Speed*seconds)
			data := v.lossless(fabric.QueueSentBytes, p) + v.lossless(fabric.PrioritySentBytes, p)
			atMost("time sending or paused at "+at, data/p.Speed+paused, seconds)
			atMost("paused time for the frames of "+at, paused, (1+v.lossless(fabric.PFCFramesReceived, p))*65535*64/p.Speed)
		}
		if d.Switch != nil {
			equal("bytes through "+d.Name, in, out, 6)
		}
	}
	equal("RDMA bytes", v.sum(fabric.RDMASentBytes), v.sum(fabric.RDMAReceivedBytes), 6)
	equal("CNPs", v.sum(fabric.CNPSent), v.sum(fabric.CNPHandled), 6)
	equal("drops", v.sum(fabric.QueueDropped)+v.sum(fabric.PortReceiveDiscards), 0, 0)
	return broken
}

func TestDCQCNCalmsAnIncastOnlyWhileItsLoopIsWhole(t *testing.T) {
	t.Parallel()
	senders := func(change func(*model.NIC)) func(*model.Fabric) {
		return func(f *model.Fabric) {
			for _, host := range f.Hosts[1:] {
				change(host.NIC)
			}
		}
	}
	for _, tc := range []struct {
		name                 string
		fault                func(*model.Fabric)
		calm                 bool
		marks, cnps, handled bool
	}{
		{"whole", func(*model.Fabric) {}, true, true, true, true},
		{"no marking", func(f *model.Fabric) {
			for _, d := range f.Switches() {
				d.Switch.ECN.Enabled = false
			}
		}, false, false, false, false},
		{"marking starts above XOFF", func(f *model.Fabric) {
			for _, d := range f.Switches() {
				d.Switch.ECN.Min = 4 * d.Switch.XOFF
			}
		}, false, false, false, false},
		{"not ECT", senders(func(nic *model.NIC) { nic.ECT = false }), false, false, false, false},
		{"no notification", func(f *model.Fabric) { f.Hosts[0].NIC.NotificationPoint = false }, false, true, false, false},
		{"CNPs dropped", func(f *model.Fabric) { f.Leaves[0].Switch.DropsCNPs = true }, false, true, true, false},
		{"no reaction", senders(func(nic *model.NIC) { nic.ReactionPoint = false }), false, true, true, false},
		{"too many connections", func(f *model.Fabric) {
			for _, flow := range f.Flows {
				flow.QueuePairs = 128
			}
		}, false, true, true, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := small()
			receiver, sender := incast(f, 1)
			// A small flow must not be taken for one that fills the link.
			f.AddFlow(model.Flow{From: f.Hosts[4], To: receiver, Rate: 0.02 * line})
			tc.fault(f)
			v := rates(f, 5*time.Second)
			between(t, "the receiver's load", v.rdma(fabric.RDMAReceivedBytes, receiver)/line, 0.98, 1)
			between(t, "the receiver's own pause", v.lossless(fabric.PFCPauseSent, receiver.Ports[0]), 0, 0)
			if paused := v.lossless(fabric.PFCPauseReceived, sender.Ports[0]); tc.calm {
				between(t, "a sender's paused share", paused, 0.001, 0.01)
			} else {
				between(t, "a sender's paused share", paused, 0.6, 0.7)
			}
			got := []bool{v.rdma(fabric.ECNMarkedReceived, receiver) > 0, v.rdma(fabric.CNPSent, receiver) > 0, v.rdma(fabric.CNPHandled, sender) > 0}
			if want := []bool{tc.marks, tc.cnps, tc.handled}; !slices.Equal(got, want) {
				t.Errorf("marks, CNPs sent, CNPs handled: %v, want %v", got, want)
			}
		})
	}
}

// stuckReceiver has a flow to a stuck NIC, and a bystander's flow that shares only fabric links with it.
func stuckReceiver(watchdog, stormTimeout time.Duration) (f *model.Fabric, stuck, bystander *model.Device) {
	f = small(model.SONiC)
	for _, d := range f.Switches() {
		d.Switch.Watchdog = watchdog
	}
	via := []*model.Device{f.Leaves[1], f.Spines[0], f.Leaves[0]}
	f.AddFlow(model.Flow{From: f.Hosts[3], To: f.Hosts[0], Rate: 0.2 * line, Via: via})
	f.AddFlow(model.Flow{From: f.Hosts[4], To: f.Hosts[1], Rate: 0.2 * line, Via: via})
	f.Hosts[0].NIC.Drain, f.Hosts[0].NIC.StormTimeout = 0, stormTimeout
	return f, f.Hosts[0], f.Hosts[4]
}

func TestStormStopsBystandersUntilSomethingActs(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name                   string
		watchdog, stormTimeout time.Duration
		// The shares of time paused, and the events, over 20 s.
		origin, bystander [2]float64
		shutdowns, gaveUp float64
	}{
		{"no protection", 0, 0, [2]float64{0.999, 1}, [2]float64{0.999, 1}, 0, 0},
		{"watchdog", 200 * time.Millisecond, 0, [2]float64{0.999, 1}, [2]float64{0.009, 0.04}, 1, 0},
		{"storm protection", 0, 8 * time.Second, [2]float64{0.399, 0.401}, [2]float64{0.399, 0.401}, 0, 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f, stuck, bystander := stuckReceiver(tc.watchdog, tc.stormTimeout)
			f.Advance(20 * time.Second)
			v, nic := read(f), stuck.Ports[0]
			between(t, "the origin's pausing", v.lossless(fabric.PFCPauseSent, nic)/20, tc.origin[0], tc.origin[1])
			between(t, "the bystander's pause", v.lossless(fabric.PFCPauseReceived, bystander.Ports[0])/20, tc.bystander[0], tc.bystander[1])
			between(t, "shutdowns", v.lossless(fabric.WatchdogEvents, nic.Peer), tc.shutdowns, tc.shutdowns)
			between(t, "protection events", v.port(fabric.StormProtectionEvents, nic), tc.gaveUp, tc.gaveUp)

			stuck.NIC.Drain = model.Unlimited
			f.Advance(time.Second)
			v = rates(f, 2*time.Second)
			between(t, "pause after the repair", v.sum(fabric.PFCFramesSent), 0, 0)
			between(t, "traffic after the repair", v.rdma(fabric.RDMAReceivedBytes, stuck)/line, 0.18, 0.22)
		})
	}
}

func TestDeadlockOutlivesItsLoadUntilALinkFlaps(t *testing.T) {
	t.Parallel()
	f := model.LeafSpine(model.Shape{Spines: 2, Leaves: 4, HostsPerLeaf: 1, UplinkSpeed: line, SwitchOS: []model.Vendor{model.Cumulus}, SampleInterval: 250 * time.Millisecond})
	for _, d := range f.Switches() {
		d.Switch.Watchdog = 0
	}
	for i := range 2 {
		f.AddFlow(model.Flow{
			From: f.Hosts[i], To: f.Hosts[2+i], Rate: 0.8 * line, Stop: time.Second,
			Via: []*model.Device{f.Leaves[i], f.Spines[i], f.Leaves[1-i], f.Spines[1-i], f.Leaves[2+i]},
		})
	}
	f.Advance(5 * time.Second)
	between(t, "stopped ports with no traffic left", rates(f, time.Second).sum(fabric.PFCPauseReceived), 3.999, 4.001)

	link := f.Leaves[0].PortTo(f.Spines[0])
	f.SetLink(link, false)
	f.SetLink(link, true)
	between(t, "stopped ports after the flap", rates(f, time.Second).sum(fabric.PFCPauseReceived), 0, 0)
}

func TestEachLossIsCountedWhereItHappens(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name string
		// fault is given the NIC port of a paused sender, and returns the port that must count.
		fault         func(nic *model.Port) *model.Port
		there, sender *fabric.Signal
	}{
		{"short headroom", func(p *model.Port) *model.Port { p.Peer.CableLength = 300; return p.Peer }, fabric.PortReceiveDiscards, fabric.SequenceNAKs},
		{"pause ignored", func(p *model.Port) *model.Port { p.PFC[3] = false; return p.Peer }, fabric.PortReceiveDiscards, fabric.SequenceNAKs},
		{"wrong priority", func(p *model.Port) *model.Port { p.Device.NIC.TrustDSCP = false; return p.Peer }, fabric.PortReceiveDiscards, fabric.SequenceNAKs},
		{"bad cable", func(p *model.Port) *model.Port { p.Peer.FrameErrors = 1e-4; return p.Peer }, fabric.PortCRCErrors, fabric.SequenceNAKs},
		{"lossy class", func(p *model.Port) *model.Port {
			p.Device.NIC.DSCP = 0
			spine := p.Peer.Device.Ports[3].Peer.Device
			receiversLeaf := spine.Ports[0].Peer.Device
			return receiversLeaf.Ports[0]
		}, fabric.PortSendDiscards, fabric.SequenceNAKs},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := small()
			_, sender := incast(f, 128)
			at := tc.fault(sender.Ports[0])
			v := rates(f, 2*time.Second)
			if here := v.port(tc.there, at); here == 0 || here != v.sum(tc.there) {
				t.Errorf("%s %s has %g of all %g %s", at.Device.Name, at.Name, here, v.sum(tc.there), tc.there.Name)
			}
			if own := v.rdma(tc.sender, sender); own == 0 || own != v.sum(tc.sender) {
				t.Errorf("the sender has %g of all %g %s", own, v.sum(tc.sender), tc.sender.Name)
			}
		})
	}
}

func TestTunnelAddsBytesAndMayLoseTheClass(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name  string
		fault func(f *model.Fabric)
		// The queue that carries the flow at the far site's gateway and leaf, or "" if none does.
		gateway, leaf string
	}{
		{"right", func(*model.Fabric) {}, "3", "3"},
		{"DSCP not copied", func(f *model.Fabric) { f.Leaves[0].Switch.Tunnel.CopiesDSCP = false }, "0", "0"},
		{"no classifier", func(f *model.Fabric) { f.Leaves[1].Switch.Tunnel.Classified = false }, "3", "0"},
		{"no room for the header", func(f *model.Fabric) { f.Device("isn1").Ports[0].MTU = 4200 }, "", ""},
	} {
		f := model.TwoSites(model.Shape{Spines: 1, Leaves: 1, HostsPerLeaf: 1, SampleInterval: time.Second})
		path := f.Path(f.AddFlow(model.Flow{From: f.Hosts[0], To: f.Hosts[1], Rate: 0.5 * line}))
		tc.fault(f)
		v := rates(f, 3*time.Second)
		carrier := func(p *model.Port) string {
			for _, queue := range []string{"0", "3"} {
				if v[key(fabric.QueueSentBytes, p.Device.Name, p.Name, queue)] > 0 {
					return queue
				}
			}
			return ""
		}
		if gateway, leaf := carrier(path[4]), carrier(path[5]); gateway != tc.gateway || leaf != tc.leaf {
			t.Errorf("%s: queues %q and %q, want %q and %q", tc.name, gateway, leaf, tc.gateway, tc.leaf)
		}
	}
}

func TestStepsAndSeeds(t *testing.T) {
	t.Parallel()
	play := func(seed uint64, step time.Duration) values {
		f := model.LeafSpine(model.Shape{Spines: 2, Leaves: 4, HostsPerLeaf: 3, Seed: seed})
		receiver, _ := incast(f, 1)
		f.At(3*time.Second, func() { receiver.NIC.Drain = 0 })
		for f.Elapsed() < 21*time.Second {
			f.Advance(step)
		}
		return read(f)
	}
	near := cmp.Comparer(func(a, b float64) bool { return math.Abs(a-b) <= 1+1e-9*a })
	if diff := cmp.Diff(play(1, 21*time.Second), play(1, 70*time.Millisecond), near); diff != "" {
		t.Errorf("the size of a step matters:\n%s", diff)
	}
	if cmp.Equal(play(1, time.Second), play(2, time.Second), near) {
		t.Error("the seed does not matter")
	}
}

func BenchmarkBigFabric(b *testing.B) {
	f := model.LeafSpine(model.Shape{Spines: 32, Leaves: 480, HostsPerLeaf: 4})
	for i, host := range f.Hosts {
		f.AddFlow(model.Flow{From: host, To: f.Hosts[(i+997)%len(f.Hosts)], Rate: 0.3 * line})
	}
	incast(f, 128)
	f.Advance(time.Second)
	b.Run("advance 5 s", func(b *testing.B) {
		for b.Loop() {
			f.Advance(5 * time.Second)
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			f.Readings()
		}
	})
}
