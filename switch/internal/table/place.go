package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// place is the mapping in which a part of a table was written.
type place struct {
	file string
	node *yaml.Node
}

func decodeFile(name string, data []byte, into *fileSpec) (place, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := yaml.Unmarshal(data, &document)
	if err == nil {
		err = decoder.Decode(into)
	}
	if errors.Is(err, io.EOF) {
		return place{name, &yaml.Node{Line: 1}}, nil
	}
	if err != nil {
		return place{}, fmt.Errorf("%s: %w", name, err)
	}
	return place{name, document.Content[0]}, nil
}

// find returns a key and its value, or the mapping itself twice if the key is not written there.
func (p place) find(key string) (name, value *yaml.Node) {
	for i := 0; i+1 < len(p.node.Content); i += 2 {
		if p.node.Content[i].Value == key {
			return p.node.Content[i], p.node.Content[i+1]
		}
	}
	return p.node, p.node
}

func (p place) item(list string, index int) place {
	_, node := p.find(list)
	if node.Kind == yaml.SequenceNode {
		node = node.Content[index]
	}
	return place{p.file, node}
}

func (p place) errorf(key, format string, args ...any) error {
	name, _ := p.find(key)
	return fmt.Errorf("%s:%d: %s: %s", p.file, name.Line, key, fmt.Sprintf(format, args...))
}

func (p place) notOneOf(key, word string, choices []string) error {
	return p.errorf(key, "%q is not one of %s", word, strings.Join(choices, ", "))
}
