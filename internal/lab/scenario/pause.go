package scenario

import (
	"slices"
	"time"

	"roce_exporter/internal/lab/model"
)

func pauseScenarios() []Scenario {
	return []Scenario{
		{Name: "storm", Description: "A NIC stops taking packets and pauses without end. Nothing protects the fabric.", Length: short, inject: storm},
		{Name: "storm-50", Description: "A storm that stops the 50 other hosts of its fabric.", Length: short, layout: fiftyOneHosts, inject: stormOfAll},
		{Name: "storm-idle", Description: "A storm at a host to which nobody is sending.", Length: long, inject: idleStorm},
		{Name: "watchdog", Description: "A storm, which the switch's PFC watchdog contains by dropping.", Length: short, inject: watchdog},
		{Name: "storm-protection", Description: "A stuck NIC pauses for 8 s, then gives up and drops.", Length: short, layout: allMLX5, inject: stormProtection},
		{Name: "slow-receiver", Description: "A host takes data more slowly than it is sent, as with a narrow PCIe link.", Length: long, inject: slowReceiver},
		{Name: "incast", Description: "Hundreds of connections converge on one host, more than DCQCN can slow, and pause spreads.", Length: long, inject: incast},
		{Name: "slow-uplink", Description: "An uplink comes up below its speed, and two hosts' connections are hashed onto it.", Length: long, inject: slowUplink},
		{Name: "deadlock", Description: "Two detours close a ring of queues, which stays locked after they end.", Length: short, inject: deadlock},
		{Name: "deadlock-watchdog", Description: "The same ring, which watchdogs break and the detours close again and again.", Length: short, inject: recurringDeadlock},
		{Name: "two-storms", Description: "Two NICs under different leaves storm at once, and share victims.", Length: short, inject: twoStorms},
		{Name: "two-causes", Description: "A storm, and at the same time an incast under another leaf.", Length: long, inject: twoCauses},
	}
}

func fiftyOneHosts(shape model.Shape) *model.Fabric {
	shape.Leaves, shape.HostsPerLeaf, shape.Uplinks = 3, 17, 2
	return model.LeafSpine(shape)
}

// allMLX5 is for the one driver whose storm protection is modelled.
func allMLX5(shape model.Shape) *model.Fabric {
	shape.Drivers = []model.Vendor{model.MLX5}
	return model.LeafSpine(shape)
}

// stick stops a NIC's receive pipeline at the fault.
func (st *stage) stick(host *model.Device, mode Mode, urgent bool) {
	st.onFault(func() { host.NIC.Drain = 0 })
	st.blame(Cause{Mode: mode, Faulty: bothEnds(host.Ports[0]), Origins: nics(host), Urgent: urgent})
}

// busyHost returns a host to which a few others are sending.
func (st *stage) busyHost() *model.Device {
	host := st.host()
	st.converge(host, st.senders(host, pick(st, 3, 1, 2)), st.between(0.1, 0.4), model.Flow{})
	return host
}

func (st *stage) stormProtectionOff() {
	for _, host := range st.Hosts {
		host.NIC.StormTimeout = 0
	}
}

func storm(st *stage) {
	st.watchdogsOff()
	st.stormProtectionOff()
	st.stick(st.busyHost(), Storm, true)
}

func stormOfAll(st *stage) {
	st.watchdogsOff()
	st.stormProtectionOff()
	host := st.host()
	st.converge(host, st.free, 0.4, model.Flow{})
	st.stick(host, Storm, true)
}

func idleStorm(st *stage) {
	st.stormProtectionOff()
	host := st.host()
	st.apart = append(st.apart, host)
	st.stick(host, Storm, false)
}

func watchdog(st *stage) {
	st.stormProtectionOff()
	st.stick(st.busyHost(), Watchdog, true)
}

func stormProtection(st *stage) {
	st.watchdogsOff()
	st.stick(st.busyHost(), StormProtection, true)
}

func slowReceiver(st *stage) {
	host := st.host()
	template := model.Flow{QueuePairs: pick(st, 32, 1)}
	st.converge(host, st.senders(host, pick(st, 3, 2, 4)), 0.55, template)
	drain := st.between(0.15, 0.45) * host.Ports[0].Speed
	st.onFault(func() { host.NIC.Drain = drain })
	st.blame(Cause{Mode: SlowReceiver, Faulty: bothEnds(host.Ports[0]), Origins: nics(host)})
}

func incast(st *stage) {
	receiver := st.host()
	template := model.Flow{QueuePairs: 128, Start: st.faultAt}
	if pick(st, false, true) {
		template.Period, template.Burst = time.Second, time.Duration(st.between(300, 800))*time.Millisecond
	}
	st.converge(receiver, st.senders(receiver, pick(st, 6, 3, 4, 8)), st.between(1.5, 2.2), template)
	st.blameCongestion(facing(receiver))
}

func slowUplink(st *stage) {
	leaves, spine := st.shuffled(st.Leaves), pick(st, st.Spines...)
	uplink, speed := leaves[0].PortTo(spine), st.Hosts[0].Ports[0].Speed
	st.onFault(func() { uplink.Speed, uplink.Peer.Speed = speed, speed })
	for _, far := range leaves[1:3] {
		st.AddFlow(model.Flow{
			From: st.hostOn(leaves[0]), To: st.hostOn(far), Via: []*model.Device{leaves[0], spine, far},
			Rate: st.between(0.55, 0.65) * speed, QueuePairs: 128,
		})
	}
	st.blameCongestion(uplink)
}

func (st *stage) blameCongestion(p *model.Port) {
	st.blame(Cause{Mode: Incast, Faulty: places(p), Origins: places(p)})
}

// detours sends two flows down to a leaf and up again, as flooding or a half-converged route does.
// Between them they make each of four queues wait on the next. It returns those queues' ports.
func (st *stage) detours(stop time.Duration) []*model.Port {
	leaves, spines := st.shuffled(st.Leaves), st.shuffled(st.Spines)
	for i := range 2 {
		via := []*model.Device{leaves[i], spines[i], leaves[1-i], spines[1-i], leaves[2+i]}
		from := st.hostOn(via[0])
		st.AddFlow(model.Flow{
			From: from, To: st.hostOn(via[4]), Via: via,
			Rate: 0.8 * from.Ports[0].Speed, QueuePairs: 128, Start: st.faultAt, Stop: stop,
		})
	}
	return []*model.Port{leaves[0].PortTo(spines[0]), spines[0].PortTo(leaves[1]), leaves[1].PortTo(spines[1]), spines[1].PortTo(leaves[0])}
}

// lockRing narrows the ring's links to the hosts' rate, so that the detours fill them.
func (st *stage) lockRing(stop time.Duration) {
	ring := st.detours(stop)
	speed := st.Hosts[0].Ports[0].Speed
	var ends []Place
	for _, p := range ring {
		p.Speed, p.Peer.Speed = speed, speed
		ends = append(ends, bothEnds(p)...)
	}
	st.blame(Cause{Mode: Deadlock, Faulty: ends, Origins: places(ring...), Urgent: true})
}

func deadlock(st *stage) {
	st.watchdogsOff()
	st.lockRing(st.faultAt + 10*time.Second)
}

func recurringDeadlock(st *stage) { st.lockRing(0) }

func twoStorms(st *stage) {
	storm(st)
	other := st.hostWhere(func(d *model.Device) bool { return d.Leaf() != st.Device(st.causes[0].Origins[0].System).Leaf() })
	st.converge(other, st.senders(other, 2), st.between(0.1, 0.4), model.Flow{})
	st.stick(other, Storm, true)
}

func twoCauses(st *stage) {
	// The second job has a leaf to itself, or the storm would stop it too.
	leaf := st.free[len(st.free)-1].Leaf()
	for slices.ContainsFunc(st.free, func(d *model.Device) bool { return d.Leaf() == leaf }) {
		st.apart = append(st.apart, st.hostOn(leaf))
	}
	storm(st)
	st.converge(st.apart[0], st.apart[1:], 1.6, model.Flow{QueuePairs: 128, Start: st.faultAt})
	st.blameCongestion(facing(st.apart[0]))
}
