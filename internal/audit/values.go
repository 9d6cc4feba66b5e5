package audit

import (
	"math/bits"
	"strconv"
	"strings"

	"roce_exporter/internal/fabric"
)

// optional is a setting that may not have been read.
type optional struct {
	value int
	known bool
}

func some(value int) optional { return optional{value, true} }

func (o optional) on() bool  { return o.known && o.value != 0 }
func (o optional) off() bool { return o.known && o.value == 0 }

// classes is a set of priorities, or of queues.
type classes uint8

const allClasses classes = 0xff

func classesOf(numbers ...int) classes {
	var set classes
	for _, n := range numbers {
		if n >= 0 && n < fabric.Priorities {
			set |= 1 << n
		}
	}
	return set
}

func (c classes) has(n int) bool { return c&classesOf(n) != 0 }

func (c classes) lowest() int { return bits.TrailingZeros8(uint8(c)) }

// each yields the members in order.
func (c classes) each(yield func(int) bool) {
	for c != 0 && yield(c.lowest()) {
		c &= c - 1
	}
}

func (c classes) String() string {
	if c == 0 {
		return "none"
	}
	digits := make([]byte, 0, 2*fabric.Priorities)
	for n := range c.each {
		digits = append(digits, byte('0'+n), ',')
	}
	return string(digits[:len(digits)-1])
}

// flags is an on-or-off setting of each priority or queue.
type flags struct{ known, on classes }

func (f *flags) set(class int, on bool) {
	f.known |= classesOf(class)
	if on {
		f.on |= classesOf(class)
	}
}

func (f flags) off() classes { return f.known &^ f.on }

// demand is the classes in which a flag must be on: in every one, or, where nothing says which of
// them carries RoCE, in at least one.
type demand struct {
	classes classes
	every   bool
}

func (f flags) meet(d demand) Verdict {
	switch {
	case d.every && d.classes&f.off() != 0, d.classes&^f.off() == 0:
		return Wrong
	case d.classes&^f.on == 0, !d.every && d.classes&f.on != 0:
		return OK
	}
	return Unknown
}

// describe says where the demand holds, given "priority" or "queue".
func (d demand) describe(noun string) string {
	if !d.every && d.classes&(d.classes-1) != 0 {
		return "RoCE's " + noun
	}
	return noun + " " + d.classes.String()
}

// dscpValues is how many code points there are.
const dscpValues = 64

// dscpMap gives the priority (on a NIC) or queue (on a switch) of the code points that it lists.
type dscpMap struct {
	listed uint64
	class  [dscpValues]uint8
}

func (m *dscpMap) set(dscp, class int) {
	if dscp >= 0 && dscp < dscpValues && allClasses.has(class) {
		m.listed |= 1 << dscp
		m.class[dscp] = uint8(class)
	}
}

func (m *dscpMap) get(dscp int) optional {
	if dscp < 0 || dscp >= dscpValues || m.listed&(1<<dscp) == 0 {
		return optional{}
	}
	return some(int(m.class[dscp]))
}

// targets returns the classes that some listed code point lands in.
func (m *dscpMap) targets() classes {
	var set classes
	for rest := m.listed; rest != 0; rest &= rest - 1 {
		set |= 1 << m.class[bits.TrailingZeros64(rest)]
	}
	return set
}

// number reads a label that holds a priority, queue, buffer or DSCP. Anything else is -1.
func number(label string) int {
	n, err := strconv.ParseUint(label, 10, 8)
	if err != nil {
		return -1
	}
	return int(n)
}

func joinNumbers(numbers []int) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, ",")
}
