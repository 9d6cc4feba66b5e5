package decode

import (
	"maps"
	"slices"
	"testing"
)

// BenchmarkApply is one sample of a switch through the decoder alone, for profiles.
func BenchmarkApply(b *testing.B) {
	eachWorkload(b, func(b *testing.B, r *rig, round [][]byte) {
		for b.Loop() {
			r.sendWire(round)
		}
	})
}

// BenchmarkSamples is one scrape's read of that switch.
func BenchmarkSamples(b *testing.B) {
	eachWorkload(b, func(b *testing.B, r *rig, _ [][]byte) {
		for b.Loop() {
			r.store.Samples(r.now)
		}
	})
}

func eachWorkload(b *testing.B, measure func(*testing.B, *rig, [][]byte)) {
	loads := workloads()
	for _, name := range slices.Sorted(maps.Keys(loads)) {
		b.Run(name, func(b *testing.B) {
			r, round := newRig(b, loads[name].os), loads[name].wireForms()
			r.sendWire(round)
			b.ReportAllocs()
			measure(b, r, round)
		})
	}
}
