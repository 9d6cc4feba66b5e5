package dialect

import (
	"iter"
	"strconv"

	"roce_exporter/internal/fabric"
)

// port holds the samples of one port of a reading.
type port struct {
	name    string
	samples map[*fabric.Signal][]fabric.Sample
}

// wholePort stands for the priority or queue of a signal that has neither.
const wholePort = ""

// portsOf splits a reading by port, in the order in which the ports first appear.
func portsOf(reading fabric.Reading) []*port {
	var ports []*port
	byName := map[string]*port{}
	for _, sample := range reading.Samples {
		name := sample.Label("port")
		if name == "" {
			continue
		}
		p := byName[name]
		if p == nil {
			p = &port{name: name, samples: map[*fabric.Signal][]fabric.Sample{}}
			byName[name], ports = p, append(ports, p)
		}
		p.samples[sample.Signal] = append(p.samples[sample.Signal], sample)
	}
	return ports
}

// get returns the value of a signal for a priority, a queue or the wholePort.
func (p *port) get(signal *fabric.Signal, index string) (float64, bool) {
	for _, sample := range p.samples[signal] {
		if index == wholePort || sample.Labels[1] == index {
			return sample.Value, true
		}
	}
	return 0, false
}

func (p *port) on(signal *fabric.Signal, index string) bool {
	v, _ := p.get(signal, index)
	return v != 0
}

func (p *port) has(signal *fabric.Signal) bool { return len(p.samples[signal]) > 0 }

// label returns a label of an info signal, or "" if the port lacks it.
func (p *port) label(signal *fabric.Signal, name string) string {
	if !p.has(signal) {
		return ""
	}
	return p.samples[signal][0].Label(name)
}

func (p *port) isTunnel() bool { return p.label(fabric.PortInfo, "role") == fabric.RoleTunnel }

// lossless returns the priorities on which PFC is on, as a bit mask.
func (p *port) lossless() (mask uint8) {
	for i, priority := range indexes() {
		if p.on(fabric.PFCEnabled, priority) {
			mask |= 1 << i
		}
	}
	return mask
}

// neighbor is what LLDP says of the far end of a cable.
type neighbor struct {
	system, portID, description string
	// isMAC is set for a peer that gives its MAC as its port, and the port's name as a description,
	// as Linux hosts do.
	isMAC bool
}

func (p *port) neighbor() (neighbor, bool) {
	n := neighbor{system: p.label(fabric.LinkInfo, "peer_system"), portID: p.label(fabric.LinkInfo, "peer_port")}
	if mac := p.label(fabric.LinkInfo, "peer_mac"); mac != "" {
		n.portID, n.description, n.isMAC = mac, n.portID, true
	}
	return n, p.has(fabric.LinkInfo)
}

// indexes yields the numbers of a port's priorities or queues, and their labels.
func indexes() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := range fabric.Priorities {
			if !yield(i, strconv.Itoa(i)) {
				return
			}
		}
	}
}

// field says where an OS keeps a signal, and how it spells the value.
type field struct {
	path   string
	signal *fabric.Signal
	spell  func(float64) value
}

// put sets the fields that the port has samples for. It calls under only if there is one, so that
// what the reading lacks leaves no empty list entry.
func (p *port) put(fields []field, index string, under func() *node) {
	var parent *node
	for _, f := range fields {
		v, ok := p.get(f.signal, index)
		if !ok {
			continue
		}
		if parent == nil {
			parent = under()
		}
		parent.set(f.path, f.spell(v))
	}
}

// times spells a value in a smaller unit.
func times(factor float64, spell func(float64) value) func(float64) value {
	return func(v float64) value { return spell(v * factor) }
}

func either(yes, no string) func(float64) value {
	return func(v float64) value { return choose(v != 0, yes, no) }
}

func truth(v float64) value { return flag(v != 0) }

const (
	gigabitsPerByte = 8e-9
	megabitsPerByte = 8e-6
	// edgesPerFlap is for counters that count a link's coming up as well as its going down.
	edgesPerFlap = 2
)

// policies names each distinct group of settings once, as an operator who applies one policy to
// many ports would.
type policies struct {
	stem  string
	names map[string]string
}

func newPolicies(stem string) policies { return policies{stem, map[string]string{}} }

// name returns the name of the policy made of the port's samples of some signals, and whether it is
// the first port to use it.
func (ps policies) name(p *port, signals ...*fabric.Signal) (name string, isNew bool) {
	var content []byte
	for _, signal := range signals {
		for _, sample := range p.samples[signal] {
			content = append(append(content, signal.Name...), sample.Labels[1]...)
			content = strconv.AppendFloat(append(content, '='), sample.Value, 'g', -1, 64)
		}
	}
	name, known := ps.names[string(content)]
	if !known {
		name = ps.stem + strconv.Itoa(len(ps.names)+1)
		ps.names[string(content)] = name
	}
	return name, !known
}
