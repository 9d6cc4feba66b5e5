package transceiver

import "testing"

// The EEPROMs are synthetic.
func TestParse(t *testing.T) {
	for name, c := range map[string]struct {
		size  int
		bytes map[int]byte
		want  Length
	}{
		"SFP copper":         {256, map[int]byte{0: 0x03, 2: 0x21, 8: 0x04, 18: 3}, Length{3, true}},
		"SFP SR":             {512, map[int]byte{0: 0x03, 2: 0x07, 16: 8, 17: 3, 18: 40, 19: 30}, Length{400, false}},
		"SFP LR":             {512, map[int]byte{0: 0x03, 2: 0x07, 14: 10, 15: 100}, Length{10_000, false}},
		"SFP BASE-T":         {256, map[int]byte{0: 0x03, 2: 0x22, 18: 100}, Length{100, false}},
		"QSFP28 copper":      {256, map[int]byte{0: 0x11, 146: 2, 147: 0xa0}, Length{2, true}},
		"QSFP28 active":      {640, map[int]byte{0: 0x11, 130: 0x23, 146: 30}, Length{30, true}},
		"QSFP28 SR4":         {640, map[int]byte{0: 0x11, 130: 0x0c, 143: 35, 146: 50}, Length{100, false}},
		"OSFP copper":        {256, map[int]byte{0: 0x19, 202: 0x0f}, Length{1.5, true}},
		"QSFP-DD active":     {256, map[int]byte{0: 0x18, 202: 0x82}, Length{20, true}},
		"QSFP-DD optic":      {256, map[int]byte{0: 0x18}, Length{0, true}},
		"QSFP28 cut short":   {128, map[int]byte{0: 0x11}, Length{}},
		"unknown identifier": {256, map[int]byte{0: 0x7f, 18: 3}, Length{}},
		"empty":              {},
	} {
		eeprom := make([]byte, c.size)
		for offset, value := range c.bytes {
			eeprom[offset] = value
		}
		if got := Parse(eeprom); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestParseNeverReadsPastTheEnd(t *testing.T) {
	for size := 1; size <= 257; size++ {
		for id := range 256 {
			eeprom := make([]byte, size)
			eeprom[0] = byte(id)
			if got := Parse(eeprom); got.Meters != 0 {
				t.Fatalf("%d blank bytes of type %#x gave %+v", size, id, got)
			}
		}
	}
}
