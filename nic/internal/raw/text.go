package raw

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Fields yields the `name: value` lines of text, trimmed. A name may itself hold colons.
func Fields(text []byte) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for line := range strings.Lines(string(text)) {
			colon := strings.LastIndexByte(line, ':')
			if colon >= 0 && !yield(strings.TrimSpace(line[:colon]), strings.TrimSpace(line[colon+1:])) {
				return
			}
		}
	}
}

// ParseCounters reads lines as `ethtool -S` prints them. A value that is no number is Unknown.
func ParseCounters(text []byte) Counters {
	var c Counters
	for name, field := range Fields(text) {
		if field == "" {
			continue // a heading
		}
		value, err := strconv.ParseUint(field, 10, 64)
		if err != nil {
			value = Unknown
		}
		c.Names = append(c.Names, name)
		c.Values = append(c.Values, value)
	}
	return c
}

// Number parses a file that holds one unsigned decimal.
func Number(text []byte) (uint64, error) {
	value, err := strconv.ParseUint(string(bytes.TrimSpace(text)), 10, 64)
	if err != nil {
		return 0, Malformed(text)
	}
	return value, nil
}

// Malformed returns the error for a value that cannot be parsed.
func Malformed(text []byte) error {
	return fmt.Errorf("%w value %.40q", ErrMalformed, string(bytes.TrimSpace(text)))
}
