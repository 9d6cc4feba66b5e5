// Package text keeps what devices and users wrote from acting as anything but text.
package text

import (
	"strings"
	"unicode"
)

// Printable replaces control characters, direction overrides and invalid UTF-8, so that s cannot
// move a terminal's cursor or break a line.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, s)
}
