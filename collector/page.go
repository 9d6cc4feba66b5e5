package collector

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	dto "github.com/prometheus/client_model/go"

	"roce_exporter/internal/fabric"
)

var signalsByName = sync.OnceValue(func() []*fabric.Signal {
	return slices.SortedFunc(slices.Values(fabric.Catalogue()), func(a, b *fabric.Signal) int { return cmp.Compare(a.Name, b.Name) })
})

// page is the memory of one scrape, kept for the next. It points into the readings and copies no text.
type page struct {
	// families is in the order of the catalogue.
	families []dto.MetricFamily
	series   []series
	pairs    []dto.LabelPair
	labels   []*dto.LabelPair
}

type series struct {
	metric  dto.Metric
	counter dto.Counter
	gauge   dto.Gauge
}

func (p *page) build(readings []fabric.Reading) []*dto.MetricFamily {
	p.reset(readings)
	for i := range readings {
		reading := &readings[i]
		common := commonLabels(reading)
		for j := range reading.Samples {
			p.add(&reading.Samples[j], common)
		}
	}
	var filled []*dto.MetricFamily
	for _, signal := range signalsByName() {
		if family := &p.families[signal.Index]; len(family.Metric) > 0 {
			filled = append(filled, family)
		}
	}
	return filled
}

// reset makes all the room at once, since growing a slice would move what is already pointed to.
func (p *page) reset(readings []fabric.Reading) {
	if p.families == nil {
		p.families = emptyFamilies()
	}
	for i := range p.families {
		clear(p.families[i].Metric)
		p.families[i].Metric = p.families[i].Metric[:0]
	}
	var samples, pairs, common int
	for _, reading := range readings {
		samples += len(reading.Samples)
		common += len(reading.Samples) * (1 + len(reading.Tags))
		for _, s := range reading.Samples {
			pairs += len(s.Labels)
		}
	}
	p.series = slices.Grow(p.series[:0], samples)
	p.pairs = slices.Grow(p.pairs[:0], pairs)
	p.labels = slices.Grow(p.labels[:0], pairs+common)
}

func emptyFamilies() []dto.MetricFamily {
	families := make([]dto.MetricFamily, len(signalsByName()))
	for _, signal := range signalsByName() {
		family := &families[signal.Index]
		family.Name, family.Help, family.Type = &signal.Name, &signal.Help, dto.MetricType_GAUGE.Enum()
		if signal.Kind == fabric.Counter {
			family.Type = dto.MetricType_COUNTER.Enum()
		}
	}
	return families
}

func commonLabels(reading *fabric.Reading) []*dto.LabelPair {
	labels := []*dto.LabelPair{{Name: new("system"), Value: validText(&reading.System)}}
	for name, value := range reading.Tags {
		labels = append(labels, &dto.LabelPair{Name: &name, Value: validText(&value)})
	}
	return labels
}

func (p *page) add(sample *fabric.Sample, common []*dto.LabelPair) {
	first := len(p.labels)
	for i := range min(len(sample.Labels), len(sample.Signal.Labels)) {
		if sample.Labels[i] != "" {
			pair := next(&p.pairs)
			pair.Name, pair.Value = &sample.Signal.Labels[i], validText(&sample.Labels[i])
			p.labels = append(p.labels, pair)
		}
	}
	p.labels = append(p.labels, common...)

	s := next(&p.series)
	s.metric.Label = slices.Clip(p.labels[first:])
	slices.SortFunc(s.metric.Label, func(a, b *dto.LabelPair) int { return strings.Compare(*a.Name, *b.Name) })
	if sample.Signal.Kind == fabric.Counter {
		s.counter.Value, s.metric.Counter, s.metric.Gauge = &sample.Value, &s.counter, nil
	} else {
		s.gauge.Value, s.metric.Gauge, s.metric.Counter = &sample.Value, &s.gauge, nil
	}
	family := &p.families[sample.Signal.Index]
	family.Metric = append(family.Metric, &s.metric)
}

// next extends a slice into its spare room, and returns the element that it gained.
func next[T any](slice *[]T) *T {
	*slice = (*slice)[:len(*slice)+1]
	return &(*slice)[len(*slice)-1]
}

// validText mends invalid UTF-8, for which Prometheus would refuse the whole page.
func validText(s *string) *string {
	if utf8.ValidString(*s) {
		return s
	}
	return new(strings.ToValidUTF8(*s, string(utf8.RuneError)))
}
