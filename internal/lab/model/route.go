package model

import "slices"

// router remembers, for each destination leaf, every device's distance from it.
type router struct {
	distances map[*Device][]int
}

func (f *Fabric) route(flow *Flow) {
	if flow.routed {
		return
	}
	flow.routed = true
	way := f.shortestPath(flow.From, flow.To, flow.id)
	if flow.Via != nil {
		way = pathThrough(slices.Concat([]*Device{flow.From}, flow.Via, []*Device{flow.To}))
	}
	flow.hops = make([]hop, len(way))
	for i, p := range way {
		flow.hops[i].out = p
	}
	flow.back = f.shortestPath(flow.To, flow.From, flow.id)
}

// pathThrough returns the ports that join the devices, or nil if a link is missing or down.
func pathThrough(devices []*Device) []*Port {
	var way []*Port
	for i, d := range devices[1:] {
		p := devices[i].PortTo(d)
		if p == nil || p.down {
			return nil
		}
		way = append(way, p)
	}
	return way
}

// shortestPath picks among equal paths by a hash, as ECMP does. It returns nil if there is none.
func (f *Fabric) shortestPath(from, to *Device, hash int) []*Port {
	first, last := from.Ports[0], to.Ports[0].Peer
	distance := f.distancesFrom(last.Device)
	at := first.Peer.Device
	if first.down || last.down || distance[at.index] < 0 {
		return nil
	}
	way := []*Port{first}
	for at != last.Device {
		// The highest hash wins, so that losing a link moves only the flows that were on it.
		var best *Port
		bestHash := -1.0
		for i, p := range at.Ports {
			if p.down || distance[p.Peer.Device.index] != distance[at.index]-1 {
				continue
			}
			if h := f.noise(hash, -(at.index<<16 + i)); h > bestHash {
				best, bestHash = p, h
			}
		}
		way = append(way, best)
		at = best.Peer.Device
	}
	return append(way, last)
}

// distancesFrom returns hop counts by device index, with -1 for a device out of reach.
func (f *Fabric) distancesFrom(leaf *Device) []int {
	if known, ok := f.routes.distances[leaf]; ok {
		return known
	}
	distance := slices.Repeat([]int{-1}, len(f.Devices))
	distance[leaf.index] = 0
	for todo := []*Device{leaf}; len(todo) > 0; todo = todo[1:] {
		for _, p := range todo[0].Ports {
			if next := p.Peer.Device; !p.down && distance[next.index] < 0 {
				distance[next.index] = distance[todo[0].index] + 1
				todo = append(todo, next)
			}
		}
	}
	if f.routes.distances == nil {
		f.routes.distances = map[*Device][]int{}
	}
	f.routes.distances[leaf] = distance
	return distance
}
