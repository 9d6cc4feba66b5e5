// Package watch diagnoses a fabric continuously, and keeps its incidents steady enough to alert on.
package watch

import (
	"context"
	"log/slog"
	"time"

	"roce_exporter/internal/diagnose"
	"roce_exporter/internal/fabric"
)

// Source gives the input of a diagnosis. A *history.Client is one.
type Source interface {
	Read(ctx context.Context, at time.Time) (diagnose.Input, error)
}

// Options configures a Watcher.
type Options struct {
	Source Source
	// System is the name under which the watcher reports its own health.
	System string
	// Interval is the time between diagnoses. The default is 5 s.
	Interval   time.Duration
	Thresholds diagnose.Thresholds
	Logger     *slog.Logger
}

// Watcher holds the latest diagnosis.
type Watcher struct{ options Options }

// New returns a watcher that has no diagnosis until Run has made one.
func New(options Options) *Watcher { return &Watcher{options: options} }

// Run diagnoses until the context ends.
func (w *Watcher) Run(ctx context.Context) { <-ctx.Done() }

// Latest returns the open incidents, or why they are not known. The caller must not change the report.
func (w *Watcher) Latest() (diagnose.Report, error) { return diagnose.Report{}, context.Canceled }

// Readings returns the watcher's health under its own system, and each incident under its origin's.
// The readings have no Kind: they say nothing of whether that system is being read.
func (w *Watcher) Readings() []fabric.Reading {
	return []fabric.Reading{{System: w.options.System, Samples: []fabric.Sample{fabric.DiagnosisUp.Flag(false)}}}
}
