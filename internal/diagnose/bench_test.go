package diagnose

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"
)

// sized returns a fabric of 128 ports for each leaf: 32 hosts and 32 spines, with both ends counted.
// The tenth of a fabric has 28 hosts on each of 27 leaves and 32 spines: 3,240 ports, a little under
// a tenth of 32,768.
func sized(leaves, hosts int, everywhere bool) Input {
	c := newClos(32, leaves, hosts)
	c.storm(0, 3, 1)
	if everywhere {
		var others []int
		for l := 1; l < leaves; l++ {
			others = append(others, l)
		}
		c.backUp(0, others, hosts, 1, 0)
	}
	return c.Input
}

// cost returns the time and the bytes of one diagnosis, as the mean of some.
func cost(b *testing.B, in Input, runs int) (time.Duration, uint64) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	began := time.Now()
	for range runs {
		if got := Diagnose(in).Incidents; len(got) != 1 {
			b.Fatalf("%d incidents, want 1", len(got))
		}
	}
	took := time.Since(began)
	runtime.ReadMemStats(&after)
	return took / time.Duration(runs), (after.TotalAlloc - before.TotalAlloc) / uint64(runs)
}

// BenchmarkScale reports how much more 32,768 ports cost than a tenth of them.
func BenchmarkScale(b *testing.B) {
	for _, everywhere := range []bool{false, true} {
		b.Run(fmt.Sprint("storm-everywhere=", everywhere), func(b *testing.B) {
			small, large := sized(27, 28, everywhere), sized(256, 32, everywhere)
			var smallTimes, largeTimes []time.Duration
			var smallBytes, largeBytes uint64
			for b.Loop() {
				var took time.Duration
				took, smallBytes = cost(b, small, 10)
				smallTimes = append(smallTimes, took)
				took, largeBytes = cost(b, large, 1)
				largeTimes = append(largeTimes, took)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Min(largeTimes).Seconds()*1e3, "ms")
			b.ReportMetric(float64(largeBytes)/1e6, "MB")
			b.ReportMetric(float64(slices.Min(largeTimes))/float64(slices.Min(smallTimes)), "time-ratio")
			b.ReportMetric(float64(largeBytes)/float64(smallBytes), "memory-ratio")
		})
	}
}
