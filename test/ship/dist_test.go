//go:build release

package ship

import (
	"debug/buildinfo"
	"debug/elf"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func wantStatic(t *testing.T, path string, machine elf.Machine) {
	t.Helper()
	file := must(elf.Open(path))
	defer file.Close()
	dynamic := slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC })
	noCgo := slices.Contains(must(buildinfo.ReadFile(path)).Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"})
	if file.Machine != machine || dynamic || !noCgo {
		t.Errorf("%s: machine %s, dynamic %t, without cgo %t", path, file.Machine, dynamic, noCgo)
	}
}

func TestDist(t *testing.T) {
	packaged := []string{"/etc/roce_exporter/config.yml", "/usr/share/doc/roce-exporter/install.md"}
	for _, pattern := range []string{"deploy/prometheus/*.yml", "deploy/alertmanager/*", "dashboards/*.json"} {
		for _, path := range must(filepath.Glob(inRepo(t, pattern))) {
			packaged = append(packaged, filepath.Join("/usr/share/roce_exporter", filepath.Base(filepath.Dir(path)), filepath.Base(path)))
		}
	}
	for _, arch := range []struct {
		deb, rpm string
		machine  elf.Machine
	}{{"amd64", "x86_64", elf.EM_X86_64}, {"arm64", "aarch64", elf.EM_AARCH64}} {
		base, unpacked := inRepo(t, "dist/roce-exporter-"+arch.deb), t.TempDir()
		if got := run(t, "dpkg-deb", "--field", base+".deb", "Architecture") + run(t, "rpm", "-qp", "--qf", "%{ARCH}", base+".rpm"); got != arch.deb+"\n"+arch.rpm {
			t.Errorf("%s is for %q", base, got)
		}
		run(t, "dpkg-deb", "--extract", base+".deb", unpacked)
		files := slices.Clone(packaged)
		for _, program := range []string{"roce_exporter", "roce_exporter_esxi"} {
			unit := "/usr/lib/systemd/system/" + program + ".service"
			files = append(files, "/usr/bin/"+program, unit, "/etc/default/"+program)
			wantStatic(t, unpacked+"/usr/bin/"+program, arch.machine)
			if command := settings(read(unpacked+unit), "ExecStart")[0]; !strings.HasPrefix(command, "/usr/bin/"+program+" ") {
				t.Errorf("%s runs %s", unit, command)
			}
		}
		inRPM := strings.Fields(run(t, "rpm", "-qpl", base+".rpm"))
		for _, file := range files {
			if _, err := os.Stat(unpacked + file); err != nil || !slices.Contains(inRPM, file) {
				t.Errorf("%s.deb or .rpm lacks %s", base, file)
			}
		}
		run(t, "promtool", "check", "config", unpacked+"/usr/share/roce_exporter/prometheus/prometheus.yml")
	}
}

func TestClone(t *testing.T) {
	clone, prefix := t.TempDir(), filepath.Join(t.TempDir(), "a prefix")
	run(t, "git", "clone", "--quiet", "file://"+inRepo(t, ""), clone)
	run(t, "make", "-C", clone, "install", "PREFIX="+prefix)
	revision := strings.TrimSpace(run(t, "git", "-C", clone, "rev-parse", "HEAD"))
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	url, _ := serve(t, prefix+"/bin/roce_exporter")
	if page := get(t, url+"/metrics"); !strings.Contains(page, revision) || !strings.Contains(page, `system_kind="host"} 1`) {
		t.Errorf("want this host and revision %s in:\n%s", revision, page)
	}
}
