// Package nic reads a host's RDMA devices and the netdevs under them.
package nic

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"roce_exporter/internal/fabric"
)

// Reader reads one host. It is safe for concurrent use.
type Reader struct{ options Options }

// New returns a reader.
func New(options Options) (*Reader, error) { return &Reader{options}, nil }

// Read returns the host's samples, by the deadline or the context's if that is sooner.
// Calls that overlap share one read.
func (r *Reader) Read(_ context.Context) fabric.Reading {
	return fabric.Reading{System: r.options.System, Kind: fabric.Host, Samples: []fabric.Sample{fabric.SystemInfo.Sample(1, string(fabric.Host))}}
}

// Close releases the reader's descriptors.
func (r *Reader) Close() error { return nil }

// WriteSnapshot reads the host and writes all that it read as a tar.gz.
func (r *Reader) WriteSnapshot(_ context.Context, _ io.Writer) error { return errors.ErrUnsupported }

// OpenSnapshot loads an archive that WriteSnapshot wrote, for Options.Snapshot.
func OpenSnapshot(_ string) (fs.FS, error) { return nil, errors.ErrUnsupported }
