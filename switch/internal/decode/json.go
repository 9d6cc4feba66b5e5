package decode

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-faster/jx"

	"roce_exporter/switch/internal/table"
)

// treeWalker reads a JSON value in one pass, without building it. A list entry's keys are ordinary
// members that may come last, so its leaves wait until the entry ends.
type treeWalker struct {
	out  *decoder
	json jx.Decoder

	// scopes holds the keys of the entries that are open, and of those within them that have ended.
	scopes  []table.Keys
	waiting []waitingLeaf
	// open counts the entries that may still name a key.
	open  int
	depth int
}

type waitingLeaf struct {
	node  *table.Node
	scope int
	value scalar
}

func (w *treeWalker) walk(out *decoder, at *cursor, data []byte) {
	w.out, w.open, w.depth = out, 0, 0
	w.json.ResetBytes(data)
	w.scopes = append(w.scopes, at.keys)
	err := w.value(at.node, 0)
	if err == nil && w.json.Next() != jx.Invalid {
		err = errors.New("text follows the value")
	}
	if err != nil {
		out.result.fail(fmt.Errorf("JSON at /%s: %w", at.node.Name, rootCause(err)))
	}
	// The buffers point into the message, which must not be kept alive.
	clear(w.scopes[:cap(w.scopes)])
	clear(w.waiting[:cap(w.waiting)])
	w.scopes, w.waiting = shrink(w.scopes), shrink(w.waiting)
	w.json.ResetBytes(nil)
}

// rootCause drops the scanner's account of each enclosing object.
func rootCause(err error) error {
	for next := errors.Unwrap(err); next != nil && next != ErrLimit; next = errors.Unwrap(err) { //nolint:errorlint // Each link is looked at in turn.
		err = next
	}
	return err
}

// value reads the value of a node, or skips it if node is nil.
func (w *treeWalker) value(node *table.Node, scope int) error {
	kind := w.json.Next()
	if node != nil && len(node.Leaves) > 0 {
		value, err := w.scalar(kind)
		if err != nil {
			return err
		}
		return w.leaf(node, scope, value)
	}
	if kind != jx.Object && kind != jx.Array {
		return w.json.Skip()
	}
	if w.depth++; w.depth > w.out.store.limits.Depth {
		return fmt.Errorf("%w: nested deeper than %d", ErrLimit, w.out.store.limits.Depth)
	}
	var err error
	switch {
	case kind == jx.Array:
		err = w.json.Arr(func(*jx.Decoder) error { return w.value(node, scope) })
	case node == nil:
		err = w.json.ObjBytes(func(*jx.Decoder, []byte) error { return w.value(nil, scope) })
	case node.ListKeys != nil:
		err = w.entry(node, scope)
	default:
		err = w.json.ObjBytes(func(_ *jx.Decoder, name []byte) error { return w.member(node, scope, name) })
	}
	w.depth--
	return err
}

func (w *treeWalker) member(node *table.Node, scope int, name []byte) error {
	child := node.Child(name)
	switch {
	case child != nil:
	case node.HasKeyedChild():
		return w.keyedMember(node, scope, name)
	case w.depth == 1 && string(withoutModule(name)) == node.Name:
		// Some servers wrap a value in its own name.
		child = node
	}
	return w.value(child, scope)
}

func (w *treeWalker) keyedMember(node *table.Node, parent int, name []byte) error {
	scope, err := w.enter(parent)
	if err != nil {
		return err
	}
	err = w.value(node.KeyedChild(name, &w.scopes[scope]), scope)
	w.leave(scope)
	return err
}

// entry reads one entry of a list.
func (w *treeWalker) entry(list *table.Node, parent int) error {
	scope, err := w.enter(parent)
	if err != nil {
		return err
	}
	w.open++
	err = w.json.ObjBytes(func(_ *jx.Decoder, name []byte) error {
		for i, key := range list.ListKeys {
			if isNamed(name, key) {
				return w.key(list, scope, list.FirstSlot+i, name)
			}
		}
		return w.member(list, scope, name)
	})
	if err != nil {
		return err
	}
	w.open--
	for slot := list.FirstSlot; slot < list.FirstSlot+len(list.ListKeys); slot++ {
		for inner := scope + 1; inner < len(w.scopes); inner++ {
			if w.scopes[inner][slot] == nil {
				w.scopes[inner][slot] = w.scopes[scope][slot]
			}
		}
	}
	w.leave(scope)
	return nil
}

// isNamed reports whether a member has this name, with or without a module prefix.
func isNamed(member []byte, name string) bool {
	start := len(member) - len(name)
	return (start == 0 || (start > 0 && member[start-1] == ':')) && string(member[start:]) == name
}

// key reads a key of a list entry. The table may map it as a leaf too.
func (w *treeWalker) key(list *table.Node, scope, slot int, name []byte) error {
	value, err := w.scalar(w.json.Next())
	if err != nil {
		return err
	}
	if w.scopes[scope][slot] == nil {
		w.scopes[scope][slot] = value.text
	}
	if child := list.Child(name); child != nil {
		return w.leaf(child, scope, value)
	}
	return nil
}

func (w *treeWalker) enter(parent int) (scope int, err error) {
	if len(w.scopes) > w.out.store.limits.Series {
		return 0, w.out.store.errTooManySeries()
	}
	w.scopes = append(w.scopes, w.scopes[parent])
	return len(w.scopes) - 1, nil
}

// leave ends a scope. Once no entry around it is open, every key is known.
func (w *treeWalker) leave(scope int) {
	if w.open > 0 {
		return
	}
	for _, leaf := range w.waiting {
		w.put(leaf)
	}
	w.scopes, w.waiting = w.scopes[:scope], w.waiting[:0]
}

func (w *treeWalker) leaf(node *table.Node, scope int, value scalar) error {
	switch {
	case w.open == 0:
		w.put(waitingLeaf{node, scope, value})
	case len(w.waiting) >= w.out.store.limits.Series:
		return w.out.store.errTooManySeries()
	default:
		w.waiting = append(w.waiting, waitingLeaf{node, scope, value})
	}
	return nil
}

func (w *treeWalker) put(found waitingLeaf) {
	for _, leaf := range found.node.Leaves {
		w.out.put(leaf, &w.scopes[found.scope], found.value)
	}
}

// scalar reads a leaf's value. Numbers stay text, so that none loses digits on the way.
func (w *treeWalker) scalar(kind jx.Type) (scalar, error) {
	switch kind {
	case jx.String:
		text, err := w.json.StrBytes()
		return scalar{text: text}, err
	case jx.Null:
		return scalar{}, w.json.Skip()
	case jx.Object:
		return scalar{kind: unusable}, w.value(nil, 0)
	case jx.Array:
		return w.leafList()
	}
	raw, err := w.json.Raw()
	return scalar{text: bytes.TrimSpace(raw)}, err
}

func (w *treeWalker) leafList() (scalar, error) {
	var list scalar
	err := w.json.Arr(func(*jx.Decoder) error {
		kind := w.json.Next()
		if kind == jx.Array || len(list.text) > maxText {
			list.kind = unusable
			return w.value(nil, 0)
		}
		item, err := w.scalar(kind)
		if len(list.text) > 0 {
			list.text = append(list.text, ',')
		}
		list.text, list.kind = append(list.text, item.text...), max(list.kind, item.kind)
		return err
	})
	return list, err
}
