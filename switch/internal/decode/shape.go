package decode

import (
	"bytes"

	"roce_exporter/switch/internal/table"
)

// The most that is remembered of one node's members.
const (
	maxShapeMembers = 256
	maxHeadBytes    = 128
)

// shape is the members that a node's last object had, in order. The next nearly always has the same,
// and comparing the expected name is much quicker than scanning for its end and looking it up.
type shape []member

// member is what a name means in an object.
type member struct {
	// head is the name as it was written, with its quotes and colon.
	head []byte
	// child is nil if the table has nothing under the name.
	child *table.Node
	// key is the name's place among the list's keys, or -1.
	key int
}

// skipExpected steps past the name at a position and returns its meaning, if it is the same as last time.
func (s shape) skipExpected(position int, text *scanner) *member {
	if position >= len(s) {
		return nil
	}
	m := &s[position]
	if len(m.head) == 0 || !bytes.HasPrefix(text.data[text.pos:], m.head) {
		return nil
	}
	text.pos += len(m.head)
	return m
}

func (s *shape) remember(position int, m member) {
	if position >= maxShapeMembers || len(m.head) > maxHeadBytes {
		return
	}
	for len(*s) <= position {
		*s = append(*s, member{})
	}
	m.head = append((*s)[position].head[:0], m.head...)
	(*s)[position] = m
}
