package table

import (
	"bytes"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// place is where a part of a table was written.
type place struct {
	file, key string
}

func decodeFile(name string, data []byte, into *fileSpec) (place, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return place{}, fmt.Errorf("%s: %w", name, err)
	}
	return place{file: name}, nil
}

func (p place) item(list string, index int) place {
	return place{p.file, fmt.Sprintf("%s%s[%d].", p.key, list, index)}
}

func (p place) errorf(key, format string, args ...any) error {
	return fmt.Errorf("%s: %s%s: %s", p.file, p.key, key, fmt.Sprintf(format, args...))
}

func (p place) notOneOf(key, word string, choices []string) error {
	return p.errorf(key, "%q is not one of %s", word, strings.Join(choices, ", "))
}
