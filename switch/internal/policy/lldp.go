package policy

import (
	"net"
	"regexp"
	"strings"

	"roce_exporter/internal/fabric"
)

var (
	// NX-OS can follow its name with the chassis serial number.
	serialSuffix = regexp.MustCompile(`\([0-9A-Za-z]+\)$`)
	// lldpd describes a port by its name alone, and lldpad as "Interface 5 as ens1f0".
	describedName = regexp.MustCompile(`^(?:Interface +\d+ as )?((?:Eth|[a-z])[A-Za-z_-]*\d[\w./-]*)$`)
)

type peer struct{ system, port, mac string }

// detail ranks the neighbours of one port. A NIC's firmware often announces itself beside its host,
// with no name.
func (p peer) detail() int {
	detail := 0
	if p.system != "" {
		detail += 2
	}
	if p.port != "" {
		detail++
	}
	return detail
}

// resolveLinks gives each port one peer at most, so that queries can join on the port.
func resolveLinks(r *resolver) {
	neighbors := r.members(peerPort, peerSystem)
	for _, port := range r.ports(fabric.RolePhysical, fabric.RoleManagement) {
		var best peer
		for _, id := range neighbors[port] {
			p := newPeer(r.get(peerSystem, port, id), r.get(peerPort, port, id), r.get(peerDescription, port, id))
			if best == (peer{}) || p.detail() > best.detail() {
				best = p
			}
		}
		if best != (peer{}) {
			r.emit(fabric.LinkInfo.Sample(1, port, best.system, best.port, best.mac))
		}
	}
}

func newPeer(system, portID, description string) peer {
	p := peer{system: strings.TrimSpace(serialSuffix.ReplaceAllString(system, "")), port: portID}
	if mac, err := net.ParseMAC(portID); err == nil && len(mac) == 6 {
		p.mac, p.port = mac.String(), ""
		if match := describedName.FindStringSubmatch(description); match != nil {
			p.port = match[1]
		}
	}
	p.port = fabric.FullPortName(p.port)
	return p
}
