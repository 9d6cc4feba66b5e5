package diagnose

import "cmp"

// Thresholds are the levels that the diagnosis shares with the alert rules. A 0 stands for the default.
type Thresholds struct {
	// Notice is the smallest paused share that makes an edge, and Storm that of a port that is stopped.
	Notice, Storm float64
	// Ticket and Page are the paused shares at which an origin whose bytes still move is reported.
	Ticket, Page float64
	// Idle is the share of line rate below which nothing counts as moving, and Full that of a full port.
	Idle, Full float64
	// Backlog is a queue depth in bytes that packets merely passing through do not explain.
	Backlog float64
}

// OrDefaults fills in the levels that are 0.
func (t Thresholds) OrDefaults() Thresholds {
	return Thresholds{
		Notice: cmp.Or(t.Notice, 0.01), Storm: cmp.Or(t.Storm, 0.9),
		Ticket: cmp.Or(t.Ticket, 0.05), Page: cmp.Or(t.Page, 0.2),
		Idle: cmp.Or(t.Idle, 0.01), Full: cmp.Or(t.Full, 0.9), Backlog: cmp.Or(t.Backlog, 32<<10),
	}
}

// stall leaves room for counters that refresh once a second, and so read a fifth short in 5 s.
func (t Thresholds) stall() float64 { return t.Storm * 5 / 6 }

// sureStall is the paused share that needs no byte count to back it.
func (t Thresholds) sureStall() float64 { return (1 + t.Storm) / 2 }
