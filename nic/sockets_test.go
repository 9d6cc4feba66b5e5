package nic

import (
	"bytes"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A hardened unit may leave out AF_NETLINK. The filter cannot be undone, so the test runs in a child.
func TestRefusedSocketFailsOnlyItsSource(t *testing.T) {
	const child = "ROCE_TEST_REFUSE_NETLINK"
	if os.Getenv(child) == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), child+"=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	refuseNetlink(t)
	var log bytes.Buffer
	root := connectX().with(files{port0 + "gid_attrs/ndevs/0": "lo\n"}).onDisk(t)
	r := newReader(t, Options{SysfsPath: root, SettingsInterval: -1, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	read(t, r)
	read(t, r).expect(t, page{
		"source_success{dcb}": 0, "source_errors_total{dcb,socket}": 2, "source_success{ethtool}": 1, "source_success{rdma}": 1, "cnp_sent_total{mlx5_0,1}": 12,
	})
	if strings.Count(log.String(), "cannot open an AF_NETLINK socket") != 1 {
		t.Errorf("logged:\n%s", &log)
	}
}

// refuseNetlink does to this process what systemd's RestrictAddressFamilies does.
func refuseNetlink(t *testing.T) {
	const load, equal, finish = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const number, firstArgument = 0, 16 // in struct seccomp_data
	filter := []unix.SockFilter{
		{Code: load, K: number},
		{Code: equal, K: unix.SYS_SOCKET, Jf: 3},
		{Code: load, K: firstArgument},
		{Code: equal, K: unix.AF_NETLINK, Jf: 1},
		{Code: finish, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)},
		{Code: finish, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		t.Fatal(errno)
	}
}
