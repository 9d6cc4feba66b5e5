package diagnose

import (
	"slices"
	"time"
)

const (
	// Sustain is how long an origin whose bytes still move must keep on before it pages.
	Sustain = time.Minute
	// Running is how many windows in a row tell an incident from a burst, or from two devices
	// that were sampled on either side of a change.
	Running = 3
	// smoothing is the time over which the ups and downs of a workload are averaged.
	smoothing = 15 * time.Second
	// eventGrace lets the data of slower devices arrive before a switch is blamed for an event.
	eventGrace = 30 * time.Second
)

// dossier is one place through all the windows.
type dossier struct {
	// origin is the newest sighting.
	*origin
	// sightings follows windows. Where the place was no origin, it holds an empty one.
	sightings []*origin
	windows   []time.Duration
	// horizon is the number of windows since the origin's data begins, or 0 if it fills them all.
	horizon int
}

// dossiers returns one for each place that is an origin in one of the newest views.
func dossiers(views []*view, windows []time.Duration) []dossier {
	var found []dossier
	opened := map[place]bool{}
	for _, v := range views[:min(len(views), Running)] {
		for _, o := range v.origins {
			if len(o.tree) == 0 || opened[o.place] {
				continue
			}
			opened[o.place] = true
			d := dossier{origin: o, windows: windows, horizon: o.horizon(views)}
			for _, other := range views {
				sighting := other.byPlace[o.place]
				if sighting == nil || len(sighting.tree) == 0 {
					sighting = &origin{view: other}
				}
				d.sightings = append(d.sightings, sighting)
			}
			found = append(found, d)
		}
	}
	return found
}

func (o *origin) horizon(views []*view) int {
	w := o.tree[0]
	for i, v := range slices.Backward(views) {
		if earlier := v.weigh(w.from, w.to); earlier.near.Known || earlier.far.Known {
			return (i + 1) % len(views)
		}
	}
	return 0
}

// streak returns for how many of the newest windows a condition holds, and their length.
func (d dossier) streak(holds func(*origin) bool) (count int, length time.Duration) {
	for count < len(d.sightings) && holds(d.sightings[count]) {
		length += d.windows[count]
		count++
	}
	return count, length
}

func (d dossier) running(holds func(*origin) bool) bool {
	count, _ := d.streak(holds)
	return count >= Running
}

// steady is running, for which one long window is enough too, or all of a history of three samples.
func (d dossier) steady(holds func(*origin) bool) bool {
	count, length := d.streak(holds)
	return count >= Running || length >= Sustain || d.horizon > 1 && count >= d.horizon
}

// throughout reports whether a condition holds for all of a short history, which cannot tell a burst.
func (d dossier) throughout(holds func(*origin) bool) bool {
	count, _ := d.streak(holds)
	return d.horizon > 0 && count >= d.horizon
}

// sustained reports whether a measure has stayed at a limit for Sustain, once it is smoothed.
func (d dossier) sustained(measure func(*origin) float64, limit float64) bool {
	var held, block time.Duration
	var sum float64
	for i, o := range d.sightings {
		block += d.windows[i]
		sum += measure(o) * d.windows[i].Seconds()
		if block < smoothing {
			continue
		}
		if sum/block.Seconds() < limit-1e-9 {
			return false
		}
		if held += block; held >= Sustain {
			return true
		}
		block, sum = 0, 0
	}
	return false
}
