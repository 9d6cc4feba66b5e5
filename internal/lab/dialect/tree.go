package dialect

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/openconfig/gnmi/proto/gnmi"
)

type valueKind uint8

const (
	noValue valueKind = iota
	textValue
	flagValue
	narrowValue // 32 bits or fewer: a number in JSON
	wideValue   // 64 bits: a string in JSON
	decimalValue
)

// value is the content of a leaf or of a list key.
type value struct {
	kind valueKind
	text string
}

func text(s string) value     { return value{textValue, s} }
func flag(on bool) value      { return value{flagValue, strconv.FormatBool(on)} }
func wide(v float64) value    { return value{wideValue, whole(v)} }
func narrow(v float64) value  { return value{narrowValue, whole(math.Mod(v, 1<<32))} }
func decimal(v float64) value { return value{decimalValue, strconv.FormatFloat(v, 'f', -1, 64)} }

func whole(v float64) string { return strconv.FormatUint(uint64(math.Round(v)), 10) }

// choose spells a flag as an enumeration.
func choose(on bool, yes, no string) value {
	if on {
		return text(yes)
	}
	return text(no)
}

type key struct {
	name  string
	value value
}

// node is a container, a list entry (it has keys) or a leaf (it has a value) of a switch's data.
type node struct {
	name     string
	keys     []key
	value    value
	children []*node
	// listed marks an entry of a list that has no keys.
	listed bool
}

func (n *node) find(name string, keys []key) *node {
	// Trees are built in order, so the last child is the likeliest.
	for _, child := range slices.Backward(n.children) {
		if child.name == name && slices.Equal(child.keys, keys) {
			return child
		}
	}
	return nil
}

// child returns a child, which it adds if need be.
func (n *node) child(name string, keys ...key) *node {
	found := n.find(name, keys)
	if found == nil {
		found = &node{name: name, keys: keys}
		n.children = append(n.children, found)
	}
	return found
}

// at is child for a path. The keys belong to its last element.
func (n *node) at(path string, keys ...key) *node {
	for {
		name, rest, more := strings.Cut(path, "/")
		if !more {
			return n.child(name, keys...)
		}
		n, path = n.child(name), rest
	}
}

// named returns the entry of a list whose key is called name.
func (n *node) named(path, name string) *node { return n.at(path, key{"name", text(name)}) }

func (n *node) set(path string, v value) { n.at(path).value = v }

func (n *node) isLeaf() bool { return n.value.kind != noValue }

// with returns a copy of n that has other children, or nil if there are none.
func (n *node) with(children []*node) *node {
	if len(children) == 0 {
		return nil
	}
	return &node{name: n.name, keys: n.keys, children: children}
}

// pick returns the part of the tree that a subscription's path covers, or nil.
func (n *node) pick(path []*gnmi.PathElem) *node {
	if len(path) == 0 {
		return n
	}
	var picked []*node
	for _, child := range n.children {
		if !child.matches(path[0]) {
			continue
		}
		if part := child.pick(path[1:]); part != nil {
			picked = append(picked, part)
		}
	}
	return n.with(picked)
}

func (n *node) matches(elem *gnmi.PathElem) bool {
	if elem.GetName() != "*" && elem.GetName() != n.name {
		return false
	}
	for name, want := range elem.GetKey() {
		if !slices.ContainsFunc(n.keys, func(k key) bool { return k.name == name && (want == "*" || want == k.value.text) }) {
			return false
		}
	}
	return true
}

// changedSince returns the part of the tree that is new or different, or nil.
func (n *node) changedSince(old *node) *node {
	switch {
	case n == nil || old == nil:
		return n
	case n.isLeaf() && n.value != old.value:
		return n
	}
	var changed []*node
	for _, child := range n.children {
		if part := child.changedSince(old.find(child.name, child.keys)); part != nil {
			changed = append(changed, part)
		}
	}
	return n.with(changed)
}

// goneFrom returns the paths of the topmost nodes under n that a later tree lacks.
func (n *node) goneFrom(later *node, path []*gnmi.PathElem) []*gnmi.Path {
	var gone []*gnmi.Path
	for _, child := range n.children {
		here := extend(path, child)
		if kept := later.find(child.name, child.keys); kept != nil {
			gone = append(gone, child.goneFrom(kept, here)...)
		} else {
			gone = append(gone, &gnmi.Path{Elem: here})
		}
	}
	return gone
}

// eachContainer visits every node that holds leaves, with its path.
func (n *node) eachContainer(path []*gnmi.PathElem, visit func(path []*gnmi.PathElem, leaves []*node)) {
	var leaves []*node
	for _, child := range n.children {
		if child.isLeaf() {
			leaves = append(leaves, child)
		} else {
			child.eachContainer(extend(path, child), visit)
		}
	}
	if len(leaves) > 0 {
		visit(path, leaves)
	}
}

func extend(path []*gnmi.PathElem, n *node) []*gnmi.PathElem {
	elem := &gnmi.PathElem{Name: n.name}
	if len(n.keys) > 0 {
		elem.Key = make(map[string]string, len(n.keys))
		for _, k := range n.keys {
			elem.Key[k.name] = k.value.text
		}
	}
	return append(slices.Clip(path), elem)
}
