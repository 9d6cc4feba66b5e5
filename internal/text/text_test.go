package text

import "testing"

func TestPrintable(t *testing.T) {
	for in, want := range map[string]string{
		"Ethernet1/1 zürich": "Ethernet1/1 zürich",
		"a\x1b[2Jb":          "a\ufffd[2Jb",
		"a\r\nb":             "a\ufffd\ufffdb",
		"a\u202eb":           "a\ufffdb",
		"a\xffb":             "a\ufffdb",
	} {
		if got := Printable(in); got != want {
			t.Errorf("Printable(%q) = %q, want %q", in, got, want)
		}
	}
}
