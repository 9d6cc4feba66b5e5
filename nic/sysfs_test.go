package nic

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestOddSysfsFilesCostOnlyThemselves(t *testing.T) {
	const cnp, sent = "cnp_sent_total{mlx5_0,1}", "rdma_sent_bytes_total{mlx5_0,1}"
	runCases(t, twoNICs(), []hostCase{
		{name: "healthy", want: page{
			"rdma_devices{}": 2, "system_info{host}": 1, cnp: 12, sent: 4000, "rdma_received_bytes_total{mlx5_0,1}": 8000,
			"rdma_device_info{mlx5_0,28.39.1002,MT_0000000838,MT4129,0000:17:00.0}": 1,
			"rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,}":                          1, "port_info{rt0,physical,02:00:00:00:00:01}": 1,
			"rdma_port_up{mlx5_0,1}": 1, "rdma_port_physical_state{mlx5_0,1}": 5, "rdma_port_rate_bytes_per_second{mlx5_0,1}": 12.5e9,
			"port_up{rt0}": 1, "port_speed_bytes_per_second{rt0}": 12.5e9, "port_mtu_bytes{rt0}": 9000, "port_received_bytes_total{rt0}": 1500,
			"source_success{rdma}": 1, "source_success{ethtool}": 1, "source_success{dcb}": 1,
		}},
		{name: "a counter gives EINVAL", errors: 1,
			changes: files{port0 + "counters/port_xmit_data": gone, port0 + "counters/port_xmit_data.error": "EINVAL"},
			want:    page{sent: absent, cnp: 12, "rdma_sent_bytes_total{mlx5_1,1}": 4000, "source_success{rdma}": 1, "source_errors_total{rdma,read}": 1}},
		{name: "an unmapped counter that fails is not even read", changes: files{port0 + "counters/VL15_dropped.error": "EINVAL"}, want: page{sent: 4000}},
		{name: "no PMA", changes: files{port0 + "counters/port_xmit_data": "N/A (no PMA)\n"}, want: page{sent: absent, cnp: 12}},
		{name: "not a number", errors: 1, changes: files{port0 + "hw_counters/np_cnp_sent": "-1\n"},
			want: page{cnp: absent, sent: 4000, "source_errors_total{rdma,parse}": 1}},
		{name: "no counters directory", changes: files{port0 + "counters/": gone}, want: page{sent: absent, cnp: 12}},
		{name: "no hw_counters directory", changes: files{port0 + "hw_counters/": gone}, want: page{sent: 4000, cnp: absent}},
		{name: "every counter fails", errors: 1,
			changes: files{port0 + "counters/": gone, port0 + "hw_counters/": gone, port0 + "hw_counters/np_cnp_sent.error": "EIO"},
			want:    page{"source_success{rdma}": 0, "cnp_sent_total{mlx5_1,1}": 12}},
		{name: "no board or type", changes: files{dev0 + "board_id": gone, dev0 + "hca_type": gone},
			want: page{"rdma_device_info{mlx5_0,28.39.1002,,,0000:17:00.0}": 1, cnp: 12}},
		{name: "control characters", changes: files{dev0 + "fw_ver": "1\x1b[2J\xff", dev0 + "board_id": gone, dev0 + "hca_type": gone},
			want: page{"rdma_device_info{mlx5_0,1\uFFFD[2J\uFFFD,,,0000:17:00.0}": 1}},
		{name: "empty cage", changes: files{port0 + "rate": "0 GB/sec\n", net + "rt0/speed": "-1\n"},
			want: page{"rdma_port_rate_bytes_per_second{mlx5_0,1}": 0, "port_speed_bytes_per_second{rt0}": absent, cnp: 12}},
		{name: "fractional rate", changes: files{port0 + "rate": "2.5 Gb/sec (1X SDR)\n"}, want: page{"rdma_port_rate_bytes_per_second{mlx5_0,1}": 312.5e6}},
		{name: "rate gives EINVAL", errors: 1, changes: files{port0 + "rate": gone, port0 + "rate.error": "EINVAL"},
			want: page{"rdma_port_rate_bytes_per_second{mlx5_0,1}": absent, cnp: 12, "rdma_port_up{mlx5_0,1}": 1}},
		{name: "lifespan", changes: files{port0 + "hw_counters/lifespan": "12\n"}, options: Options{UnmappedCounters: true},
			want: page{"rdma_statistics_cache_seconds{mlx5_0,1}": 0.012, "driver_statistic{mlx5_0,1,,lifespan}": absent}},
		{name: "unknown states", changes: files{port0 + "state": "9: ACTIVE\n", port0 + "phys_state": "12: <unknown>\n"},
			want: page{"rdma_port_up{mlx5_0,1}": 0, "rdma_port_physical_state{mlx5_0,1}": 12, cnp: 12}},
		{name: "no RDMA", changes: files{"sys/class/infiniband/": gone}, want: page{"rdma_devices{}": 0, "source_success{rdma}": 1, "port_up": absent}},
		{name: "the devices cannot be listed", errors: 1, changes: files{"sys/class/infiniband/": gone, "sys/class/infiniband.error": "EACCES"},
			want: page{"rdma_devices": absent, "source_success{rdma}": 0, "source_errors_total{rdma,permission}": 1}},
		{name: "netlink is preferred", changes: files{"rdma/mlx5_0/1/counters": "np_cnp_sent: 99\n"}, want: page{cnp: 99, sent: 4000}},
		{name: "netlink is refused", errors: 1, changes: files{"rdma/mlx5_0/1/counters.error": "EAFNOSUPPORT"},
			want: page{cnp: 12, "source_success{rdma}": 1, "source_errors_total{rdma,socket}": 1}},
		{name: "netlink is refused and sysfs has nothing", errors: 1, changes: files{"rdma/mlx5_0/1/counters.error": "EAFNOSUPPORT", port0 + "hw_counters/": gone},
			want: page{cnp: absent, "source_success{rdma}": 0, "source_success{ethtool}": 1}},
		{name: "a netdev name that leads out of the tree", changes: files{port0 + "gid_attrs/ndevs/0": "../../x\n"},
			want: page{"rdma_port_info{mlx5_0,1,,mlx5_core,roce,}": 1, cnp: 12}},
	})
}

func TestNoRDMALogsNothing(t *testing.T) {
	var log bytes.Buffer
	got := read(t, newReader(t, Options{SysfsPath: t.TempDir(), Logger: slog.New(slog.NewTextHandler(&log, nil))}))
	got.expect(t, page{"rdma_devices{}": 0, "source_success{rdma}": 1, "source_success{ethtool}": 1, "source_success{dcb}": 1})
	if log.Len() > 0 || got.errors() > 0 {
		t.Errorf("%v errors, and logged: %s", got.errors(), &log)
	}
}

func TestPlainDirectoryWithoutLinks(t *testing.T) {
	host := connectX().with(files{dev0 + "device/": gone, net + "rt0/ecn/roce_rp/enable/3": "0\n"})
	got := read(t, newReader(t, Options{SysfsPath: host.onDisk(t), System: "gpu-02"}))
	got.expect(t, page{
		"rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,}": 1, "cnp_sent_total{mlx5_0,1}": 12, "dcqcn_enabled{rt0,3,rp}": 0,
		"port_speed_bytes_per_second{rt0}": 12.5e9,
		// The kernel has no rt0.
		"pfc_enabled": absent, "source_errors_total{ethtool,read}": 1, "source_success{ethtool}": 1, "source_success{rdma}": 1,
	})
}

func TestPlainDirectoryWithLinks(t *testing.T) {
	host := connectX().with(files{
		dev0 + "device/": gone, dev0 + "device.link": "../../../devices/0000:17:00.2", port0 + "gid_attrs/": gone,
		"sys/devices/0000:17:00.2/driver.link": "../../bus/pci/drivers/mlx5_core",
		"sys/devices/0000:17:00.2/physfn.link": "../0000:17:00.0",
		"sys/devices/0000:17:00.2/net/rt0/mtu": "9000\n",
	})
	r := newReader(t, Options{SysfsPath: host.onDisk(t)})
	got := read(t, r)
	got.expect(t, page{"rdma_device_info{mlx5_0,28.39.1002,MT_0000000838,MT4129,0000:17:00.2}": 1, "port_info{rt0,virtual,02:00:00:00:00:01}": 1})
	expectSameReplay(t, r, got, false)
}

// Files are kept open between scrapes, which must never show.
func TestPlainDirectoryIsFollowed(t *testing.T) {
	root := connectX().onDisk(t)
	device := filepath.Join(root, "class/infiniband/mlx5_0")
	counters := filepath.Join(device, "ports/1/hw_counters")
	file := filepath.Join(counters, "np_cnp_sent")
	const cnp = "cnp_sent_total{mlx5_0,1}"
	steps := []struct {
		name   string
		change func()
		want   page
	}{
		{"written in place", func() { writeFile(t, file, "13\n") }, page{cnp: 13}},
		{"replaced", func() { writeFile(t, root+"/new", "14\n"); must(t, os.Rename(root+"/new", file)) }, page{cnp: 14}},
		{"removed", func() { must(t, os.Remove(file)) }, page{cnp: absent, "out_of_sequence_total{mlx5_0,1}": 3}},
		{"a FIFO", func() { must(t, unix.Mkfifo(file, 0o644)) }, page{cnp: absent, "source_success{rdma}": 1}},
		{"a link", func() {
			must(t, os.Remove(file))
			writeFile(t, root+"/to", "15\n")
			must(t, os.Symlink(root+"/to", file))
		}, page{cnp: 15}},
		{"its target replaced", func() { writeFile(t, root+"/new", "16\n"); must(t, os.Rename(root+"/new", root+"/to")) }, page{cnp: 16}},
		{"the directory swapped", func() { must(t, os.Rename(counters, root+"/old")); writeFile(t, file, "17\n") }, page{cnp: 17}},
		{"the port down", func() { writeFile(t, device+"/ports/1/state", "1: DOWN\n") }, page{"rdma_port_up{mlx5_0,1}": 0}},
		{"the device gone", func() { must(t, os.Rename(device, root+"/away")) }, page{cnp: absent, "rdma_devices{}": 0, "port_up": absent}},
		{"the device back", func() { must(t, os.Rename(root+"/away", device)) }, page{cnp: 17, "port_up{rt0}": 1}},
	}
	r := newReader(t, Options{SysfsPath: root})
	for _, step := range steps {
		// A directory that has just changed is not kept open.
		time.Sleep(60 * time.Millisecond)
		read(t, r)
		step.change()
		t.Log(step.name)
		read(t, r).expect(t, step.want)
	}
}

func TestCloseReleasesDescriptors(t *testing.T) {
	count := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		must(t, err)
		return len(entries)
	}
	root := twoNICs().onDisk(t)
	before := count()
	r := newReader(t, Options{SysfsPath: root})
	read(t, r)
	if count() <= before {
		t.Fatal("nothing is kept open")
	}
	must(t, r.Close())
	if after := count(); after != before {
		t.Errorf("%d descriptors before, %d after", before, after)
	}
	read(t, r).expect(t, page{"source_success{rdma}": 0, "rdma_devices": absent})
}

func TestFilteredDevicesAreNeverOpened(t *testing.T) {
	host := newScriptedHost(t, twoNICs(), Options{DeviceExclude: regexp.MustCompile("_1$")})
	read(t, host.reader).expect(t, page{"rdma_devices{}": 1, "cnp_sent_total{mlx5_0,1}": 12})
	for name := range host.opened {
		if strings.Contains(name, "mlx5_1") || strings.Contains(name, "rt1") {
			t.Errorf("%s was opened", name)
		}
	}
}

// BenchmarkRead compares a scrape of eight NICs in a plain directory with opening and reading the
// same counter files.
func BenchmarkRead(b *testing.B) {
	host := files{}
	var counters []string
	for i := range 8 {
		one := connectX()
		for _, name := range mlx5Names() {
			one[port0+"hw_counters/"+name] = "123456\n"
		}
		rename := strings.NewReplacer("mlx5_0", fmt.Sprint("mlx5_", i), "rt0", fmt.Sprint("rt", i))
		for name, content := range one {
			host[rename.Replace(name)] = rename.Replace(content)
			if strings.Contains(name, "counters/") {
				counters = append(counters, strings.TrimPrefix(rename.Replace(name), "sys"))
			}
		}
	}
	root := host.onDisk(b)
	b.Run("reader", func(b *testing.B) {
		r := newReader(b, Options{SysfsPath: root})
		b.ReportAllocs()
		for b.Loop() {
			r.Read(b.Context())
		}
	})
	b.Run("os.ReadFile", func(b *testing.B) {
		for b.Loop() {
			for _, name := range counters {
				_, err := os.ReadFile(root + name)
				must(b, err)
			}
		}
	})
}
