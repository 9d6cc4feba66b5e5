// Package fabric is the vendor-neutral vocabulary that readers, judges and outputs share:
// the catalogue of signals, the readings made of them, and the profiles they are held against.
package fabric

import (
	"slices"
	"strings"
)

// Kind says how a signal's value behaves over time.
type Kind string

// The kinds of signal.
const (
	Counter Kind = "counter"
	Gauge   Kind = "gauge"
)

// Signal is one row of the catalogue: one metric family. Signals are compared by address.
type Signal struct {
	Name string
	Kind Kind
	// Labels are those that follow `system`, which every signal has.
	Labels []string
	Help   string
	// Topic is the heading under which the metric reference lists the signal.
	Topic string
	// Index is the signal's place in Catalogue, so that a slice can stand in for a map.
	Index int
}

// Sample returns a value of the signal. The labels come in the order of s.Labels.
func (s *Signal) Sample(value float64, labels ...string) Sample {
	return Sample{Signal: s, Labels: labels, Value: value}
}

// Flag returns a sample that is 1 when on and 0 when not.
func (s *Signal) Flag(on bool, labels ...string) Sample {
	if on {
		return s.Sample(1, labels...)
	}
	return s.Sample(0, labels...)
}

// Unit is the base unit that the signal's name ends in, or empty for counts, flags and codes.
func (s *Signal) Unit() string {
	name := strings.TrimSuffix(s.Name, "_total")
	for _, unit := range []string{"bytes_per_second", "bytes", "seconds", "meters", "ratio"} {
		if strings.HasSuffix(name, "_"+unit) {
			return unit
		}
	}
	return ""
}

var catalogue []*Signal

// Catalogue returns every signal, in the order of their Index.
func Catalogue() []*Signal {
	return slices.Clone(catalogue)
}

// Lookup finds a signal by its metric name.
func Lookup(name string) (*Signal, bool) {
	i := slices.IndexFunc(catalogue, func(s *Signal) bool { return s.Name == name })
	if i < 0 {
		return nil, false
	}
	return catalogue[i], true
}

// topic declares the signals of one section of the catalogue.
type topic string

func (t topic) counter(name string, labels []string, help string) *Signal {
	return t.declare(name, Counter, labels, help)
}

func (t topic) gauge(name string, labels []string, help string) *Signal {
	return t.declare(name, Gauge, labels, help)
}

func (t topic) declare(name string, kind Kind, labels []string, help string) *Signal {
	signal := &Signal{Name: name, Kind: kind, Labels: labels, Help: help, Topic: string(t), Index: len(catalogue)}
	catalogue = append(catalogue, signal)
	return signal
}

// The label sets that many signals share.
var (
	perSystem   []string
	perPort     = []string{"port"}
	perPriority = []string{"port", "priority"}
	perQueue    = []string{"port", "queue"}
	perRDMAPort = []string{"device", "device_port"}
)

func with(base []string, more ...string) []string {
	return slices.Concat(base, more)
}
