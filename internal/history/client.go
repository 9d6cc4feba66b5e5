// Package history reads a fabric's recent past from a Prometheus-compatible API, as the input of a diagnosis.
package history

import (
	"context"
	"errors"
	"time"

	"roce_exporter/internal/diagnose"
)

// Options says where the series are.
type Options struct {
	// URL is the base of the API, without /api/v1.
	URL string
	// ConfigFile names a file in Prometheus's http_config format: auth, TLS, proxy and headers.
	ConfigFile string
	// Headers are added to each request. Each is "Name: value".
	Headers []string
	// Selector picks one fabric among several, as in `cluster="east"`.
	Selector string
}

// Client reads one fabric. It is safe for concurrent use.
type Client struct{}

// New checks the options. It does not contact the server.
func New(Options) (*Client, error) { return &Client{}, nil }

// Close ends the idle connections.
func (c *Client) Close() {}

// Read returns what was measured up to a moment.
func (c *Client) Read(context.Context, time.Time) (diagnose.Input, error) {
	return diagnose.Input{}, errors.ErrUnsupported
}
