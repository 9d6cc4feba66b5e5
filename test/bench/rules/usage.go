package main

import (
	"context"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"roce_exporter/internal/lab/stack"
)

// cpuTime is all the CPU that a server has used, to the nanosecond.
func cpuTime(server *stack.Server) time.Duration {
	// This is the clock that clock_getcpuclockid(3) gives. It fails only once the server has ended,
	// which the next request to it reports.
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^server.PID()<<3|2), &used)
	return time.Duration(used.Nano())
}

// peakMemory is the most that a server has had resident, in bytes.
func peakMemory(server *stack.Server) (float64, error) {
	process, err := procfs.NewProc(server.PID())
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return float64(status.VmHWM), err
}

// blockSize has Prometheus write all that it holds as a block, and returns the bytes of its chunks and of the rest.
func blockSize(ctx context.Context, prometheus *stack.Prometheus, dataDir string) (chunks, index float64, err error) {
	snapshot, err := prometheus.API.Snapshot(ctx, false)
	if err != nil {
		return 0, 0, err
	}
	err = filepath.Walk(filepath.Join(dataDir, "snapshots", snapshot.Name), func(path string, file fs.FileInfo, err error) error {
		switch {
		case err != nil || file.IsDir():
		case filepath.Base(filepath.Dir(path)) == "chunks":
			chunks += float64(file.Size())
		default:
			index += float64(file.Size())
		}
		return err
	})
	return chunks, index, err
}
