package page_test

import "strings"

func containsAll(s string, parts ...string) bool {
	for _, part := range parts {
		if !strings.Contains(s, part) {
			return false
		}
	}
	return true
}

func testDaemon(p *tab, l *lab) {}
