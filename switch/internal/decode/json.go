package decode

import (
	"fmt"

	"roce_exporter/switch/internal/table"
)

// treeWalker reads a JSON value in one pass, without building it. A list entry's keys are ordinary
// members that may come last, so its leaves wait until the entry ends.
type treeWalker struct {
	scanner
	out    *decoder
	shapes map[*table.Node]*shape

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
	w.scanner, w.out = scanner{data: data}, out
	w.scopes = append(w.scopes, at.keys)
	w.value(at.node, 0)
	if w.peek() != 0 {
		w.expected("the end")
	}
	w.leave(0)
	if w.err != nil {
		out.result.fail(fmt.Errorf("JSON at /%s: %w", at.node.Name, w.err))
	}
	// The buffers point into the message, which must not be kept alive.
	w.scanner = scanner{}
	w.scopes, w.waiting = shrink(w.scopes), shrink(w.waiting)
	clear(w.scopes[:cap(w.scopes)])
	clear(w.waiting[:cap(w.waiting)])
}

// value reads the value of a node, or passes over it if node is nil.
func (w *treeWalker) value(node *table.Node, scope int) {
	switch c := w.peek(); {
	case node != nil && len(node.Leaves) > 0:
		w.leaf(node, scope)
	case c == '"':
		w.skipText()
	case c == '{' || c == '[':
		w.container(c, node, scope)
	default:
		w.literal()
	}
}

func (w *treeWalker) container(opening byte, node *table.Node, scope int) {
	if w.depth >= w.out.store.limits.Depth {
		w.fail(fmt.Errorf("%w: nested deeper than %d", ErrLimit, w.depth))
		return
	}
	w.depth++
	switch {
	case opening == '[':
		for more := w.first(']'); more; more = w.next(']') {
			w.value(node, scope)
		}
	case node == nil:
		for more := w.first('}'); more; more = w.next('}') {
			w.name()
			w.value(nil, scope)
		}
	case node.ListKeys != nil:
		w.entry(node, scope)
	default:
		w.object(node, scope)
	}
	w.depth--
}

func (w *treeWalker) object(node *table.Node, scope int) {
	known := w.shapes[node]
	if known == nil {
		known = &shape{}
		w.shapes[node] = known
	}
	position := 0
	for more := w.first('}'); more; more = w.next('}') {
		switch m := known.skipExpected(position, &w.scanner); {
		case m == nil:
			w.unexpectedMember(node, scope, known, position)
		case m.child == nil && m.key < 0 && w.peek() == '"':
			w.skipText() // the commonest case by far
		default:
			w.member(node, scope, m)
		}
		position++
	}
}

func (w *treeWalker) member(node *table.Node, scope int, m *member) {
	if m.key >= 0 {
		w.key(m.child, scope, node.FirstSlot+m.key)
	} else {
		w.value(m.child, scope)
	}
}

func (w *treeWalker) unexpectedMember(node *table.Node, scope int, known *shape, position int) {
	start := w.pos
	name := w.name()
	m := member{head: w.data[start:w.pos], child: node.Child(name), key: keyIndex(node, name)}
	switch unmapped := m.child == nil && m.key < 0; {
	case w.err != nil:
	case unmapped && node.HasKeyedChild():
		inner := w.enter(scope)
		w.value(node.KeyedChild(name, &w.scopes[inner]), inner)
		w.leave(inner)
	case unmapped && w.depth == 1 && isNamed(name, node.Name):
		// Some servers wrap a value in its own name.
		w.value(node, scope)
	default:
		known.remember(position, m)
		w.member(node, scope, &m)
	}
}

// entry reads one entry of a list.
func (w *treeWalker) entry(list *table.Node, parent int) {
	scope := w.enter(parent)
	w.open++
	w.object(list, scope)
	w.open--
	for slot := list.FirstSlot; slot < list.FirstSlot+len(list.ListKeys); slot++ {
		for inner := scope + 1; inner < len(w.scopes); inner++ {
			w.scopes[inner][slot] = w.scopes[scope][slot]
		}
	}
	w.leave(scope)
}

func keyIndex(list *table.Node, member []byte) int {
	for i, key := range list.ListKeys {
		if isNamed(member, key) {
			return i
		}
	}
	return -1
}

// isNamed reports whether a member has this name, with or without a module prefix.
func isNamed(member []byte, name string) bool {
	start := len(member) - len(name)
	return (start == 0 || (start > 0 && member[start-1] == ':')) && string(member[start:]) == name
}

// key reads a key of a list entry, unless the path gave it. The table may map it as a leaf too.
func (w *treeWalker) key(leaf *table.Node, scope, slot int) {
	var value scalar
	if leaf != nil {
		value = *w.leaf(leaf, scope)
	} else {
		w.scalar(&value)
	}
	if w.scopes[scope][slot] == nil {
		w.scopes[scope][slot] = value.text
	}
}

func (w *treeWalker) enter(parent int) (scope int) {
	if len(w.scopes) > w.out.store.limits.Series {
		w.fail(w.out.store.errTooManySeries())
	}
	w.scopes = append(w.scopes, w.scopes[parent])
	return len(w.scopes) - 1
}

// leaf reads a value into the queue of those that wait.
func (w *treeWalker) leaf(node *table.Node, scope int) *scalar {
	if len(w.waiting) >= w.out.store.limits.Series {
		w.fail(w.out.store.errTooManySeries())
	}
	w.waiting = append(w.waiting, waitingLeaf{})
	last := &w.waiting[len(w.waiting)-1]
	last.node, last.scope = node, scope
	w.scalar(&last.value)
	return &last.value
}

// leave ends a scope. Once no entry around it is open, every key is known.
func (w *treeWalker) leave(scope int) {
	if w.open > 0 {
		return
	}
	if w.err == nil {
		w.flush()
	}
	w.scopes, w.waiting = w.scopes[:scope], w.waiting[:0]
}

func (w *treeWalker) flush() {
	scope := -1
	for i := range w.waiting {
		found := &w.waiting[i]
		if found.scope != scope {
			scope = found.scope
			w.out.forgetRow()
		}
		for _, leaf := range found.node.Leaves {
			w.out.put(leaf, &w.scopes[scope], &found.value)
		}
	}
}

// scalar reads a leaf's value. Numbers stay text, so that none loses digits on the way.
func (w *treeWalker) scalar(value *scalar) {
	switch w.peek() {
	case '"':
		value.text = w.text()
	case '{':
		value.kind = unusable
		w.value(nil, 0)
	case '[':
		w.leafList(value)
	default:
		value.text = w.literal()
	}
}

func (w *treeWalker) leafList(list *scalar) {
	for more := w.first(']'); more; more = w.next(']') {
		if c := w.peek(); c == '[' || c == '{' || len(list.text) > maxText {
			list.kind = unusable
			w.value(nil, 0)
			continue
		}
		if len(list.text) > 0 {
			list.text = append(list.text, ',')
		}
		var item scalar
		w.scalar(&item)
		list.text = append(list.text, item.text...)
	}
}
