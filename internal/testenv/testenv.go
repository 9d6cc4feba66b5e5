// Package testenv finds what tests need from outside Go, and says why when a test must be skipped.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Root returns the root of the repository.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("no go.mod above the working directory")
	return ""
}

// Missing skips the test for want of something that CI installs. In CI it fails the test.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("%s is missing, and CI must install it", what)
	}
	tb.Skipf("%s is not installed (.ci/install installs it)", what)
}

// Program returns the path of the first of names that is on PATH. See Missing for when none is.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(tb, strings.Join(names, " or "))
	return ""
}

// Capture returns the path of a file of other people's device output. Those are not ours to
// distribute, so the test is skipped where the folder is absent, in CI too.
func Capture(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("ROCE_CAPTURES")
	if dir == "" {
		dir = filepath.Join(Root(tb), "..", "shared", "captures")
	}
	if _, err := os.Stat(dir); err != nil {
		tb.Skip("no folder of device captures (ROCE_CAPTURES names one)")
	}
	return filepath.Join(dir, name)
}

// Binary builds a command under cmd/ as it is released, without cgo, and returns its path.
func Binary(tb testing.TB, command string) string {
	tb.Helper()
	// A fixed place lets `go build` skip the link when nothing changed.
	path := filepath.Join(Root(tb), "bin", "test", command)
	build := exec.Command("flock", Root(tb), "go", "build", "-o", path, "./cmd/"+command)
	build.Dir = Root(tb)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("building %s: %v\n%s", command, err, out)
	}
	return path
}
