package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"roce_exporter/internal/text"
)

// node is a value and the place where it was written, so that each error names its line and key.
type node struct {
	*document
	yaml *yaml.Node
	// key is the last part of keyPath, as it was written.
	key, keyPath string
	line         int
}

func (n node) describe(message string) string {
	if n.keyPath != "" {
		message = n.keyPath + ": " + message
	}
	return text.Printable(fmt.Sprintf("%s: line %d: %s", n.path, n.line, message))
}

func (n node) errorf(format string, args ...any) error {
	return errors.New(n.describe(fmt.Sprintf(format, args...)))
}

// wrap puts an error, if there is one, at the node's place.
func (n node) wrap(err error) error {
	if err == nil {
		return nil
	}
	return n.errorf("%v", err)
}

func (n node) notice(message string) {
	n.notices = append(n.notices, n.describe(message))
}

func (n node) empty() bool {
	return n.yaml.IsZero() || n.yaml.ShortTag() == "!!null"
}

func (n node) child(value *yaml.Node, key, keyPath string, line int) (node, error) {
	if n.visits++; n.visits > maxVisits {
		return node{}, n.errorf("the file's aliases expand to more than %d values", maxVisits)
	}
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	return node{document: n.document, yaml: value, key: key, keyPath: keyPath, line: line}, nil
}

// each calls read for every item of a list. A single value stands for a list of one.
func (n node) each(read func(node) error) error {
	if n.empty() {
		return nil
	}
	if n.yaml.Kind != yaml.SequenceNode {
		return read(n)
	}
	for i, value := range n.yaml.Content {
		item, err := n.child(value, n.key, fmt.Sprintf("%s[%d]", n.keyPath, i), value.Line)
		if err == nil {
			err = read(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const maxMergeDepth = 16

// entries returns the values of a mapping. Those merged in with << come first, for the rest to override.
func (n node) entries(depth int) ([]node, error) {
	switch {
	case n.empty():
		return nil, nil
	case n.yaml.Kind != yaml.MappingNode:
		return nil, n.errorf("must be a set of `key: value` lines")
	case depth > maxMergeDepth:
		return nil, n.errorf("<< is nested more than %d deep", maxMergeDepth)
	}
	var merged, own []node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.yaml.Content, 2) {
		key := pair[0]
		entry, err := n.child(pair[1], key.Value, strings.TrimPrefix(n.keyPath+"."+key.Value, "."), key.Line)
		if err != nil {
			return nil, err
		}
		if key.ShortTag() == "!!merge" {
			entry.keyPath = n.keyPath
			if merged, err = entry.appendMerged(merged, depth); err != nil {
				return nil, err
			}
			continue
		}
		folded := strings.ToLower(key.Value)
		if line, twice := lines[folded]; twice {
			return nil, entry.errorf("is already set on line %d", line)
		}
		lines[folded], own = key.Line, append(own, entry)
	}
	merged = slices.DeleteFunc(merged, func(entry node) bool { return lines[strings.ToLower(entry.key)] != 0 })
	return append(merged, own...), nil
}

func (n node) appendMerged(merged []node, depth int) ([]node, error) {
	err := n.each(func(source node) error {
		source.keyPath = n.keyPath
		entries, err := source.entries(depth + 1)
		// Of two merged mappings, YAML lets the first win.
		merged = append(entries, merged...)
		return err
	})
	return merged, err
}

// keys says how to read each key that a mapping may have.
type keys map[string]func(node) error

// read goes through a mapping, whose keys may be in any letter case, and refuses a key that it does not know.
func (n node) read(known keys) error {
	entries, err := n.entries(0)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		read, ok := known[strings.ToLower(entry.key)]
		if !ok {
			return n.unknown(entry, known)
		}
		if err := read(entry); err != nil {
			return err
		}
	}
	return nil
}

func (n node) unknown(entry node, known keys) error {
	// In {password: a,b} or {password:ab}, such a key is part of a secret.
	if n.yaml.Style == yaml.FlowStyle && entry.empty() {
		n.line = entry.line
		return n.errorf("a key has no value: put a space after each colon, and quotes around values with commas")
	}
	typed := strings.ToLower(entry.key)
	nearest := slices.MinFunc(slices.Sorted(maps.Keys(known)), func(a, b string) int { return distance(typed, a) - distance(typed, b) })
	if distance(typed, nearest) <= 2 {
		return entry.errorf("unknown key; did you mean %s?", nearest)
	}
	return entry.errorf("unknown key")
}

// distance counts the characters that are left when the common start and end are cut off.
func distance(a, b string) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b))
}

// into returns a reader of a key that parses its value into a field.
func into[T any](field *T, parse func(node) (T, error)) func(node) error {
	return func(n node) (err error) {
		*field, err = parse(n)
		return err
	}
}

// listOf returns a parser of lists.
func listOf[T any](parse func(node) (T, error)) func(node) ([]T, error) {
	return func(n node) (list []T, err error) {
		err = n.each(func(item node) error {
			value, err := parse(item)
			list = append(list, value)
			return err
		})
		return list, err
	}
}

// ignoring adds keys that mean something to gnmic and nothing here.
func (k keys) ignoring(names ...string) keys {
	for _, name := range names {
		k[name] = func(n node) error {
			n.notice("is a gnmic setting that has no effect here")
			return nil
		}
	}
	return k
}

func (k keys) with(more keys) keys {
	maps.Copy(k, more)
	return k
}
