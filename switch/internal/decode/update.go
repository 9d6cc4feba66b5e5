package decode

import (
	"fmt"

	"github.com/openconfig/gnmi/proto/gnmi"

	"roce_exporter/switch/internal/table"
)

// decoder follows one stream's notifications down the table's tree. It reuses its buffers, so that a
// value that is already known costs no allocation. The store's lock is held while it runs.
type decoder struct {
	store  *Store
	stream *Stream
	now    moment
	result Result

	// arena holds the text of the update in hand.
	arena []byte
	id    []byte
	// last spares the lookup while the keys stay the same.
	last struct {
		source *table.Source
		row    *row
	}
	tree treeWalker
}

// cursor is a place in the table's tree, with the keys met on the way there.
type cursor struct {
	node *table.Node
	keys table.Keys
}

func (d *decoder) updates(n *gnmi.Notification, now moment) Result {
	d.now, d.result = now, Result{}
	prefix := cursor{node: d.store.table.Root}
	if d.descend(&prefix, n.GetPrefix()) {
		mark := len(d.arena)
		for _, update := range n.GetUpdate() {
			d.arena = d.arena[:mark]
			if at := prefix; d.descend(&at, update.GetPath()) {
				d.update(&at, update.GetVal())
			}
		}
	}
	d.arena = shrink(d.arena)
	return d.result
}

// shrink empties a buffer, and lets go of one that an unusual message has blown up.
func shrink[T any](buffer []T) []T {
	const usual = 1024
	if cap(buffer) > usual {
		return nil
	}
	return buffer[:0]
}

func (d *decoder) keep(s string) []byte {
	start := len(d.arena)
	d.arena = append(d.arena, s...)
	return d.arena[start:]
}

// descend moves a cursor along a path, and reports whether the table has anything there.
// Origin and target play no part: switches do not echo them reliably.
func (d *decoder) descend(at *cursor, path *gnmi.Path) bool {
	for _, elem := range path.GetElem() {
		name := d.keep(elem.GetName())
		child := at.node.Child(name)
		if child == nil {
			if child = at.node.KeyedChild(name, &at.keys); child == nil {
				return false
			}
		}
		for i, key := range child.ListKeys {
			if value := elem.GetKey()[key]; value != "" && value != "*" {
				at.keys[child.FirstSlot+i] = d.keep(value)
			}
		}
		at.node = child
	}
	return true
}

func (d *decoder) update(at *cursor, value *gnmi.TypedValue) {
	switch v := value.GetValue().(type) {
	case *gnmi.TypedValue_JsonVal:
		d.tree.walk(d, at, v.JsonVal)
	case *gnmi.TypedValue_JsonIetfVal:
		d.tree.walk(d, at, v.JsonIetfVal)
	default:
		d.forgetRow()
		for _, leaf := range at.node.Leaves {
			typed := d.typedScalar(value)
			d.put(leaf, &at.keys, &typed)
		}
	}
}

// put stores a leaf's value. One that cannot be read withdraws the value before it.
func (d *decoder) put(leaf *table.Leaf, keys *table.Keys, value *scalar) {
	r, err := d.row(leaf.Source, keys)
	if err == nil && r.names != nil {
		err = d.write(r, leaf, value)
	}
	if err != nil {
		d.fail(leaf, keys, err)
	}
}

func (d *decoder) fail(leaf *table.Leaf, keys *table.Keys, err error) {
	// Only the first error is shown, so the others are not worth the words.
	if d.result.Err == nil {
		where := ""
		for _, key := range keys[:len(leaf.Source.Slots)] {
			where += fmt.Sprintf(" %.64q", string(key))
		}
		err = fmt.Errorf("%s%s: %w", leaf.Path, where, err)
	}
	d.result.fail(err)
}

// forgetRow must be called before put is given other keys.
func (d *decoder) forgetRow() { d.last.source = nil }

func (d *decoder) row(source *table.Source, keys *table.Keys) (*row, error) {
	if d.last.source == source {
		return d.last.row, nil
	}
	var err error
	if d.id, err = appendID(d.id[:0], source, keys); err != nil {
		return nil, err
	}
	s := d.store
	set := &s.sources[source.Index]
	r := set.byID[string(d.id)]
	if r == nil {
		// Rows whose values were all bad hold no cell, so they are counted too.
		if s.held >= s.limits.Series || len(set.rows) >= s.limits.Series {
			return nil, s.errTooManySeries()
		}
		r = s.addRow(source, string(d.id), d.now)
	}
	r.seen = d.now
	d.last.source, d.last.row = source, r
	return r, nil
}

func (d *decoder) write(r *row, leaf *table.Leaf, value *scalar) error {
	s, c := d.store, &r.cells[leaf.Index]
	if c.stream == nil && s.held >= s.limits.Series {
		return s.errTooManySeries()
	}
	var present bool
	var err error
	if leaf.Fact != "" {
		present, err = d.writeFact(r, leaf, value)
	} else {
		present, err = writeNumber(c, leaf, value)
	}
	// A counter that was sent but is unreadable must not pass for one that has yet to count.
	if !present && !leaf.ZeroUntilSeen {
		c.expires = never
		return err
	}
	if c.stream == nil {
		s.held++
	}
	c.stream, c.expires = d.stream, never
	if present {
		d.result.Values++
		c.expires = d.stream.expiry(d.now)
		if leaf.Lasts > 0 {
			c.expires = d.now + leaf.Lasts
		}
	}
	return err
}

// delete withdraws every value under a path.
func (d *decoder) delete(prefix, path *gnmi.Path) {
	defer func() { d.arena = shrink(d.arena) }()
	at := cursor{node: d.store.table.Root}
	if !d.descend(&at, prefix) || !d.descend(&at, path) {
		return
	}
	for _, leaf := range at.node.Below {
		for _, r := range d.store.sources[leaf.Source.Index].rows {
			if r.names != nil && r.matches(&at.keys) {
				d.store.release(r, leaf)
			}
		}
	}
}

// matches reports whether the row has all the keys that are given.
func (r *row) matches(keys *table.Keys) bool {
	for slot, key := range keys[:len(r.names)] {
		if key != nil && r.key(slot) != string(key) {
			return false
		}
	}
	return true
}
