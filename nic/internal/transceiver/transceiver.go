// Package transceiver finds the cable length in a module's EEPROM.
package transceiver

import "math"

// Length is what a module states. Meters is 0 if it states nothing that we know how to read.
type Length struct {
	Meters float64
	// Fixed is true for the length of an attached cable, and false for the reach of a separable optic.
	Fixed bool
}

// field is a byte of the EEPROM that counts units of so many meters.
type field struct {
	offset int
	unit   float64
}

// Parse takes the EEPROM from offset 0, as `ethtool -m raw on` gives it.
func Parse(eeprom []byte) Length {
	const sfpSize, pageZeroSize = 20, 256
	if len(eeprom) < sfpSize {
		return Length{}
	}
	switch id := eeprom[0]; { // SFF-8024 identifiers
	case id == 0x02 || id == 0x03:
		return sff8472(eeprom)
	case len(eeprom) < pageZeroSize:
		return Length{}
	case id == 0x0c || id == 0x0d || id == 0x11:
		return sff8636(eeprom)
	case id == 0x18 || id == 0x19 || id == 0x1b || id >= 0x1e && id <= 0x20:
		return cmis(eeprom)
	}
	return Length{}
}

// sff8472 reads SFP modules.
func sff8472(eeprom []byte) Length {
	const connector, cableTechnology, passiveOrActive, cable = 2, 8, 0x0c, 18
	if eeprom[cableTechnology]&passiveOrActive != 0 || attached(eeprom[connector]) {
		return Length{Meters: float64(eeprom[cable]), Fixed: true}
	}
	if eeprom[connector] == rj45 {
		return reach(eeprom, field{cable, 1})
	}
	return reach(eeprom, field{14, 1000}, field{15, 100}, field{16, 10}, field{17, 10}, field{18, 10}, field{19, 10})
}

// sff8636 reads QSFP+ and QSFP28 modules. The byte of a cable's length is an optic's reach on OM4.
func sff8636(eeprom []byte) Length {
	const connector, cable, technology, firstCopper = 130, 146, 147, 0xa0
	if eeprom[technology] >= firstCopper || attached(eeprom[connector]) {
		return Length{Meters: float64(eeprom[cable]), Fixed: true}
	}
	return reach(eeprom, field{142, 1000}, field{143, 2}, field{144, 1}, field{145, 1}, field{cable, 2})
}

// cmis reads QSFP-DD, OSFP and QSFP112 cables. An optic's reach is on a later page, which drivers
// place differently in this ioctl or leave out.
func cmis(eeprom []byte) Length {
	const cable = 202 // two bits of a power of ten, and six of tenths of a meter
	return Length{Meters: float64(eeprom[cable]&0x3f) * math.Pow10(int(eeprom[cable]>>6)) / 10, Fixed: true}
}

// SFF-8024 connectors.
const (
	opticalPigtail = 0x0b
	copperPigtail  = 0x21
	rj45           = 0x22
	notSeparable   = 0x23
)

func attached(connector byte) bool {
	return connector == opticalPigtail || connector == copperPigtail || connector == notSeparable
}

func reach(eeprom []byte, fibers ...field) Length {
	var longest Length
	for _, fiber := range fibers {
		longest.Meters = max(longest.Meters, float64(eeprom[fiber.offset])*fiber.unit)
	}
	return longest
}
