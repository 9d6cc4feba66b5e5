package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"roce_exporter/internal/testenv"
)

// The PATH here has no apt-get, so nothing is fetched.
func TestDemoToolsSaysWhatIsMissing(t *testing.T) {
	tests := []struct{ name, prometheus, alertmanager, missing string }{
		{"the oldest that will do", "2.42.0+ds", "prometheus-alertmanager", ""},
		{"the makers' releases", "3.5.0", "alertmanager", ""},
		{"too old", "2.9.2", "alertmanager", "prometheus"},
		{"no Alertmanager", "2.53.1", "", "prometheus-alertmanager"},
		{"neither", "", "", "prometheus prometheus-alertmanager"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			cmd := exec.Command(filepath.Join(testenv.Root(t), "mk", "demo-tools"), t.TempDir())
			cmd.Env = []string{"PATH=" + pathWith(t, test.prometheus, test.alertmanager)}
			out, err := cmd.CombinedOutput()
			if test.missing == "" && (err != nil || len(out) > 0) {
				t.Errorf("%v: %s", err, out)
			}
			if test.missing != "" && (err == nil || !strings.HasPrefix(string(out), "The demo needs "+test.missing+", and")) {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}

// pathWith returns a folder with the shell's tools, and stand-ins for the programs that are named.
func pathWith(t *testing.T, prometheusVersion, alertmanager string) string {
	path := t.TempDir()
	for _, name := range []string{"bash", "cat", "env", "mkdir", "sed", "sort"} {
		if err := os.Symlink(testenv.Program(t, name), filepath.Join(path, name)); err != nil {
			t.Fatal(err)
		}
	}
	scripts := map[string]string{}
	if prometheusVersion != "" {
		scripts["prometheus"] = "echo 'prometheus, version " + prometheusVersion + " (branch: HEAD)'"
	}
	if alertmanager != "" {
		scripts[alertmanager] = "true"
	}
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(path, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return path
}
