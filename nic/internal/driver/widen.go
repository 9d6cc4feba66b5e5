package driver

import (
	"slices"

	"roce_exporter/internal/fabric"
	"roce_exporter/nic/internal/raw"
)

// widener carries narrow counters over their wraps.
type widener struct {
	// byName keeps each history when the list of names changes.
	byName   map[string]*history
	counters []*history
}

type history struct {
	place int
	// wrap is the value at which the counter starts again, or 0 for one of 64 bits.
	wrap uint64
	// last is the last value as the device gave it, and carried is what its wraps have added.
	last, carried uint64
}

func (w *widener) prepare(all []series, names []string) {
	w.counters = nil
	if !slices.ContainsFunc(all, func(s series) bool { return s.row.Bits > 0 }) {
		return
	}
	if w.byName == nil {
		w.byName = map[string]*history{}
	}
	for _, s := range all {
		if s.row.Signal.Kind != fabric.Counter {
			continue
		}
		for _, place := range s.parts {
			h := w.byName[names[place]]
			if h == nil {
				h = &history{}
				w.byName[names[place]] = h
			}
			h.place = place
			if s.row.Bits > 0 {
				h.wrap = 1 << s.row.Bits
			}
			w.counters = append(w.counters, h)
		}
	}
}

// widen takes a fall for a wrap unless some counter of the port fell in a way that no wrap explains.
// Then the device was reset, and the counters that fell start again, as Prometheus expects.
func (w *widener) widen(values []uint64) {
	reset := slices.ContainsFunc(w.counters, func(h *history) bool {
		return values[h.place] < h.last && !h.mayHaveWrapped(values[h.place])
	})
	for _, h := range w.counters {
		value := values[h.place]
		switch {
		case value == raw.Unknown:
			continue
		case value < h.last && reset:
			h.carried = 0
		case value < h.last:
			h.carried += h.wrap
		}
		h.last = value
		values[h.place] = value + h.carried
	}
}

// mayHaveWrapped allows for less than half the range between two reads. It goes by the size of the
// fall, because the kernel adds the counters of bound queue pairs, which can lift a value past 32 bits.
func (h *history) mayHaveWrapped(value uint64) bool {
	fall := h.last - value
	return fall > h.wrap/2 && fall <= h.wrap
}
