package switches

import (
	"strings"

	"roce_exporter/internal/fabric"
)

// roster is a fleet's members at one moment.
type roster struct {
	byName map[string]*member
	// byHost has names in lower case, with and without their domain. One that several share is nil.
	byHost map[string]*member
}

func newRoster(byName map[string]*member) *roster {
	r := &roster{byName: byName, byHost: map[string]*member{}}
	for name, m := range byName {
		full, short := fabric.SystemKeys(name)
		for _, key := range []string{full, short} {
			if other, taken := r.byHost[key]; taken && other != m {
				r.byHost[key] = nil
			} else {
				r.byHost[key] = m
			}
		}
	}
	return r
}

// announcing returns the member that LLDP calls by this name, or nil. Two domains are two systems.
func (r *roster) announcing(name string) *member {
	full, short := fabric.SystemKeys(name)
	if m, ok := r.byHost[full]; ok {
		return m
	}
	if m := r.byHost[short]; m != nil && strings.EqualFold(m.plan.target.Name, short) {
		return m
	}
	return nil
}

// namePeerPorts gives the far end of a cable the name that its own metrics have. SONiC announces a
// port's alias, and only that switch can say which port it stands for.
func (r *roster) namePeerPorts(samples []fabric.Sample) {
	for i, link := range samples {
		if link.Signal != fabric.LinkInfo {
			continue
		}
		system := link.Label("peer_system")
		if peer := r.announcing(system); peer != nil {
			if port, ok := peer.client.AnnouncedPort(link.Label("peer_port")); ok {
				samples[i] = fabric.LinkInfo.Sample(link.Value, link.Label("port"), system, port, link.Label("peer_mac"))
			}
		}
	}
}
