package nic

import (
	"errors"
	"io/fs"
	"log/slog"
	"sync"

	"golang.org/x/sys/unix"

	"roce_exporter/internal/fabric"
	"roce_exporter/internal/text"
	"roce_exporter/nic/internal/raw"
)

// reason is the label of that name on fabric.SourceErrors.
type reason int

const (
	reasonRead reason = iota
	reasonParse
	reasonPermission
	reasonSocket
	reasonTimeout
	reasons
)

func (r reason) String() string {
	return [reasons]string{"read", "parse", "permission", "socket", "timeout"}[r]
}

func reasonOf(err error) reason {
	switch {
	case errors.Is(err, errBlocked), errors.Is(err, errSkipped), errors.Is(err, unix.ETIMEDOUT):
		return reasonTimeout
	case errors.Is(err, unix.EAFNOSUPPORT), errors.Is(err, unix.EPROTONOSUPPORT):
		return reasonSocket
	case errors.Is(err, fs.ErrPermission):
		return reasonPermission
	case errors.Is(err, raw.ErrMalformed), errors.Is(err, unix.EBADMSG):
		return reasonParse
	}
	return reasonRead
}

// maxLogged bounds the memory of what has been logged, on a host whose devices never stop changing.
const maxLogged = 10_000

// faults counts every failure, and logs each kind once. It is safe for concurrent use.
type faults struct {
	log *slog.Logger

	mu     sync.Mutex
	counts [sources][reasons]float64
	logged map[fault]bool
}

type fault struct {
	source  source
	reason  reason
	subject string
}

func (f *faults) add(source source, subject string, err error) {
	key := fault{source, reasonOf(err), subject}
	if key.reason == reasonSocket {
		key.subject = "" // whatever was asked, the cause is the same
	}
	f.mu.Lock()
	f.counts[source][key.reason]++
	first := !f.logged[key]
	if f.logged == nil || len(f.logged) >= maxLogged {
		f.logged = map[fault]bool{}
	}
	f.logged[key] = true
	f.mu.Unlock()
	if first {
		f.log.Warn("Cannot read from the host; further failures of this read are only counted",
			"source", source.String(), "reason", key.reason.String(), "read", text.Printable(subject), "err", text.Printable(err.Error()))
	}
}

// appendCounts includes the zeros, so that a rate sees the first failure.
func (f *faults) appendCounts(samples []fabric.Sample, source source) []fabric.Sample {
	f.mu.Lock()
	defer f.mu.Unlock()
	for reason := range reasons {
		samples = append(samples, fabric.SourceErrors.Sample(f.counts[source][reason], source.String(), reason.String()))
	}
	return samples
}
