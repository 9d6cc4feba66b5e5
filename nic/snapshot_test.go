package nic

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"roce_exporter/nic/internal/snapshot"
)

// expectSameReplay takes a snapshot of r, and replays it with none of r's filters.
func expectSameReplay(t *testing.T, r *Reader, want page, unmapped bool) {
	t.Helper()
	var archive bytes.Buffer
	must(t, r.WriteSnapshot(t.Context(), &archive))
	tree, err := snapshot.Load(&archive)
	must(t, err)
	reading := newReader(t, Options{Snapshot: tree, UnmappedCounters: unmapped}).Read(t.Context())
	if reading.System != r.system {
		t.Errorf("the system is %q, want %q", reading.System, r.system)
	}
	got := pageOf(t, reading)
	for key := range want {
		if strings.HasPrefix(key, "source_duration") {
			got[key] = want[key]
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the replay differs (-host +replay):\n%s", diff)
	}
}

func TestSnapshotFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "host.tar.gz")
	file, err := os.Create(path)
	must(t, err)
	must(t, newReader(t, Options{SysfsPath: connectX().onDisk(t), System: "gpu-07"}).WriteSnapshot(t.Context(), file))
	must(t, file.Close())

	tree, err := OpenSnapshot(path)
	must(t, err)
	for override, want := range map[string]string{"": "gpu-07", "other": "other"} {
		reading := newReader(t, Options{Snapshot: tree, System: override}).Read(t.Context())
		if reading.System != want {
			t.Errorf("the system is %q, want %q", reading.System, want)
		}
		pageOf(t, reading).expect(t, page{"cnp_sent_total{mlx5_0,1}": 12})
	}

	writeFile(t, path, "text")
	if _, err := OpenSnapshot(path); err == nil || !strings.Contains(err.Error(), path+": not a snapshot") {
		t.Errorf("got %v", err)
	}
}

func TestSnapshotKeepsACallThatBlocked(t *testing.T) {
	inBubble(t, connectX(), func(t *testing.T, h *scriptedHost) {
		h.stall(statistics0, time.Minute)
		var archive bytes.Buffer
		must(t, h.reader.WriteSnapshot(t.Context(), &archive))
		tree, err := snapshot.Load(&archive)
		must(t, err)
		read(t, newReader(t, Options{Snapshot: tree})).expect(t, page{
			"cnp_sent_total{mlx5_0,1}": 12, "source_success{ethtool}": 0, "source_errors_total{ethtool,timeout}": 1,
		})
	})
}

func TestChangingSnapshotIsReadAfresh(t *testing.T) {
	tree := connectX().tree()
	r := newReader(t, Options{Snapshot: tree})
	read(t, r)
	maps.Copy(tree, files{"dcb/rt0": "pfc_en: 0x01\n", dev0 + "fw_ver": "2"}.tree())
	read(t, r).expect(t, page{"pfc_enabled{rt0,0}": 1, "rdma_device_info{mlx5_0,2,MT_0000000838,MT4129,0000:17:00.0}": 1})
}

// Whatever a snapshot's files hold, reading it neither panics nor gives a series twice.
func TestDamagedSnapshots(t *testing.T) {
	host := twoNICs().with(files{
		net + "rt0/master.link": "bond0", net + "bond0/bonding/slaves": "rt0 rt1", "rdma/mlx5_0/1/netdev": "rt0", "rdma/mlx5_0/1/counters": "",
		"ethtool/rt0/pause": "", "ethtool/rt0/module": "", "ethtool/rt0/pfc-prevention-tout": "", dev0 + "parent": "", dev0 + "tc/1/traffic_class": "",
		port0 + "gids/0": "", port0 + "gid_attrs/types/0": "RoCE v2", net + "rt0/ecn/roce_np/enable/3": "", net + "rt0/lower_bond0.link": gone,
	})
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(host)), func(name string) bool { return name == "manifest.json" })
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"", "\n", ": ", " ", "-1", "5", "255", "18446744073709551616", "0x", "11", "rt0", "rt1", "bond0", "..", "/", "\xff", "app", "prio_tc", "pfc_en",
		"np_cnp_sent", "rx_prio3_pause", "Global tclass=", "DRIVER=", "PCI_SLOT_NAME=", "::1%x", "EIO",
	}))
	rapid.Check(t, func(rt *rapid.T) {
		changes := files{}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 12).Draw(rt, "files") {
			changes[name] = strings.Join(rapid.SliceOfN(word, 0, 8).Draw(rt, name), "")
		}
		replay(t, host.with(changes), Options{UnmappedCounters: true}).expect(t, page{"rdma_devices{}": 2})
	})
}
