package main

import (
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
