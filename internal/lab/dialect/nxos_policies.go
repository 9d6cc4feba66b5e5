package dialect

import "roce_exporter/internal/fabric"

// NX-OS lists every policy, attached or not. The unused ones here say the opposite of what a RoCE
// fabric needs, so that a reader who does not follow the attachment goes wrong.

func policyClass(kind *node, policy, class string) *node {
	return kind.named("p-items/name-items/PMapInst-list", policy).named("cmap-items/MatchCMap-list", class)
}

// renderNetworkQoS writes the no-drop classes and their MTUs, which hold for the whole switch.
func renderNetworkQoS(kind *node, ports []*port) {
	const policy, unused = "roce-network", "default-8q-nq-policy"
	for _, queue := range indexes() {
		name := nxosClass("c-8q-nq", queue)
		kind.named("c-items/name-items/CMapInst-list", name).at("grp-items/QoSGrp-list", key{"id", value{narrowValue, queue}}).set("id", value{narrowValue, queue})
		policyClass(kind, unused, name).set("mtu-items/value", narrow(1500))
		for _, p := range ports {
			if mtu, ok := p.get(fabric.QueueMTU, queue); ok {
				policyClass(kind, policy, name).set("mtu-items/value", narrow(mtu))
			}
			if p.on(fabric.PFCEnabled, queue) {
				pause := policyClass(kind, policy, name).at("pause-items")
				for _, cos := range indexes() {
					pause.set("pfcCos"+cos, flag(cos == queue))
				}
			}
		}
	}
	kind.set("policy-items/out-items/sys-items/pmap-items/name", text(policy))
}

func inBytes(float64) value { return text("bytes") }

var (
	nxosWRED = []field{
		{"RandDet-items/minThreshold", fabric.QueueWREDMin, narrow},
		{"RandDet-items/minThresholdUnit", fabric.QueueWREDMin, inBytes},
		{"RandDet-items/maxThreshold", fabric.QueueWREDMax, narrow},
		{"RandDet-items/maxThresholdUnit", fabric.QueueWREDMax, inBytes},
	}
	nxosAFD = []field{
		{"afd-items/queueDesiredVal", fabric.QueueAFDDesired, wide},
		{"afd-items/queueDesiredUnit", fabric.QueueAFDDesired, inBytes},
	}
)

// renderQueuing attaches the first port's policy to the system, and any other to its ports.
func renderQueuing(kind *node, ports []*port) {
	policyClass(kind, "lossy-out", "c-out-8q-q3").set("RandDet-items/ecn", flag(false))
	named, system := newPolicies("roce-out-"), ""
	for _, p := range ports {
		if p.isTunnel() {
			continue
		}
		policy, isNew := named.name(p, fabric.QueueECNEnabled, fabric.QueueWREDMin, fabric.QueueWREDMax, fabric.QueueAFDDesired)
		if isNew {
			renderQueuingPolicy(kind, policy, p)
		}
		if system == "" {
			system = policy
			kind.set("policy-items/out-items/sys-items/pmap-items/name", text(policy))
		}
		if policy != system {
			kind.named("policy-items/out-items/intf-items/If-list", nxosKey(p)).set("pmap-items/name", text(policy))
		}
	}
}

func renderQueuingPolicy(kind *node, policy string, p *port) {
	for _, queue := range indexes() {
		class := policyClass(kind, policy, nxosClass("c-out-8q-q", queue))
		class.set("setRemBW-items/val", narrow(100/fabric.Priorities))
		marks := flag(p.on(fabric.QueueECNEnabled, queue))
		p.put(nxosWRED, queue, func() *node { class.set("RandDet-items/ecn", marks); return class })
		p.put(nxosAFD, queue, func() *node { class.set("afd-items/ecn", marks); return class })
	}
}

// renderClassifiers writes one class for each DSCP, and attaches the policies port by port.
func renderClassifiers(kind *node, ports []*port) {
	named := newPolicies("roce-in-")
	for _, p := range ports {
		if !p.has(fabric.DSCPQueue) {
			continue
		}
		policy, _ := named.name(p, fabric.DSCPQueue)
		kind.named("policy-items/in-items/intf-items/If-list", nxosKey(p)).set("pmap-items/name", text(policy))
		for _, sample := range p.samples[fabric.DSCPQueue] {
			dscp := value{narrowValue, sample.Label("dscp")}
			class := "dscp-" + dscp.text
			kind.named("c-items/name-items/CMapInst-list", class).at("dscp-items/Dscp-list", key{"val", dscp}).set("val", dscp)
			policyClass(kind, policy, class).set("setGrp-items/id", narrow(sample.Value))
			policyClass(kind, "unused-in", class).set("setGrp-items/id", narrow(0))
		}
	}
}
