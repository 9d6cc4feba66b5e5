package config

import (
	"fmt"
	"slices"

	"roce_exporter/internal/fabric"
)

var codePoint = integer(0, 63)

func (c *Config) addProfile(n node) error {
	p := fabric.Profile{Name: fmt.Sprintf("profile-%d", len(c.Profiles)+1), Mode: fabric.ModePFCAndDCQCN}
	err := n.read(keys{
		"name": into(&p.Name, requiredWord),
		"match": func(n node) error {
			return n.read(keys{"system": into(&p.System, pattern), "port": into(&p.Port, pattern)})
		},
		"mode":       into(&p.Mode, oneOf(fabric.ModePFCAndDCQCN, fabric.ModePFCOnly, fabric.ModeECNOnly, fabric.ModeIgnore)),
		"priorities": into(&p.Priorities, listOf(integer(0, fabric.Priorities-1))),
		"dscp":       into(&p.DSCP, listOf(codePoint)),
		"cnp-dscp": func(n node) error {
			p.CNPDSCP = new(int)
			return into(p.CNPDSCP, codePoint)(n)
		},
		"mtu": into(&p.MTU, integer(68, 65535)),
	})
	if err != nil {
		return err
	}
	for _, earlier := range c.Profiles {
		if earlier.Name == p.Name {
			return n.errorf("an earlier profile is named %q too", p.Name)
		}
	}
	if slices.ContainsFunc(c.Profiles, func(p fabric.Profile) bool { return p.System == nil && p.Port == nil }) {
		n.notice("no port can take this profile, because an earlier one has no `match`")
	}
	c.Profiles = append(c.Profiles, p)
	return nil
}
