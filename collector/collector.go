// Package collector turns readings into Prometheus metric families. It knows no vendor.
package collector

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"roce_exporter/internal/fabric"
)

// New returns a gatherer of the readings, for promhttp.HandlerForTransactional. Its families are
// sorted by name, and hold their series in the order of the readings.
//
// It does without a registry, whose hashing and sorting of each series would cost more than
// reading the NICs: the catalogue already keeps names, types and labels consistent.
func New(readings ...fabric.Reading) prometheus.TransactionalGatherer {
	return gatherer(readings)
}

type gatherer []fabric.Reading

var pages = sync.Pool{New: func() any { return new(page) }}

// mostPooledSeries keeps one scrape of a whole fleet from leaving its memory in the pool.
const mostPooledSeries = 1 << 16

func (g gatherer) Gather() ([]*dto.MetricFamily, func(), error) {
	p := pages.Get().(*page)
	return p.build(g), func() {
		if cap(p.series) <= mostPooledSeries {
			pages.Put(p)
		}
	}, nil
}
