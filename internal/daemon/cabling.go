package daemon

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"

	"roce_exporter/internal/config"
	"roce_exporter/internal/fabric"
)

// cabling makes roce_link_info join, as far as the config knows the systems. Hosts that it does not
// name are matched where they meet the switches: in the rules and the diagnosis.
type cabling struct {
	declared map[string]map[string]config.Cable
	// byName holds each target under its own name and its host names, and byShortName under those
	// without their domain. An empty value marks a key that two targets share.
	byName, byShortName map[string]string
}

func newCabling(c *config.Config) cabling {
	known := cabling{declared: c.Cables, byName: map[string]string{}, byShortName: map[string]string{}}
	for _, target := range slices.Concat(c.Switches, c.ESXi) {
		names := []string{target.Name}
		// The address of a gateway says nothing of the switch behind it.
		if target.GNMITarget == "" {
			names = append(names, target.Addresses...)
		}
		for _, name := range names {
			if host, _, err := net.SplitHostPort(name); err == nil {
				name = host
			}
			full, short := fabric.SystemKeys(name)
			enter(known.byName, full, target.Name)
			enter(known.byShortName, short, target.Name)
		}
	}
	return known
}

func enter(names map[string]string, key, system string) {
	if earlier, taken := names[key]; taken && earlier != system {
		system = ""
	}
	names[key] = system
}

// system returns the target that a neighbour's name stands for, or else the name.
func (c cabling) system(name string) string {
	full, short := fabric.SystemKeys(name)
	if !strings.Contains(full, ".") {
		return cmp.Or(c.byName[full], c.byShortName[short], name)
	}
	return cmp.Or(c.byName[full], c.byName[short], name)
}

// apply changes samples in place. A declared cable takes the place of what LLDP says of its port.
func (c cabling) apply(system string, samples []fabric.Sample) []fabric.Sample {
	declared := c.declared[system]
	if len(declared) > 0 {
		samples = slices.DeleteFunc(samples, func(s fabric.Sample) bool {
			return s.Signal == fabric.LinkInfo && declared[s.Label("port")] != config.Cable{}
		})
	}
	for i, s := range samples {
		if s.Signal == fabric.LinkInfo {
			samples[i] = fabric.LinkInfo.Sample(1, s.Label("port"), c.system(s.Label("peer_system")), s.Label("peer_port"), s.Label("peer_mac"))
		}
	}
	for _, port := range slices.Sorted(maps.Keys(declared)) {
		samples = append(samples, fabric.LinkInfo.Sample(1, port, declared[port].PeerSystem, declared[port].PeerPort, ""))
	}
	return samples
}
