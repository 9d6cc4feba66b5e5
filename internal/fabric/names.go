package fabric

import (
	"net/netip"
	"regexp"
	"strings"
)

var shortEthernet = regexp.MustCompile(`^(?i:eth(?:ernet)?)(\d+(?:/\d+)+)$`)

// FullPortName spells eth1/1 as Ethernet1/1. A netdev's name has no slash, and stays as it is.
func FullPortName(port string) string {
	return shortEthernet.ReplaceAllString(port, "Ethernet$1")
}

// SystemKeys returns a host name in one spelling, with and without its domain. An IP address has no domain.
func SystemKeys(name string) (full, short string) {
	full = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(name), "."))
	short, _, qualified := strings.Cut(full, ".")
	if qualified {
		if _, err := netip.ParseAddr(full); err == nil {
			return full, full
		}
	}
	return full, short
}
