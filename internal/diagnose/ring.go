package diagnose

import "slices"

// findRings gives an origin to the waits that lead to none. They can only lead into cycles that have no way out.
func (v *view) findRings() {
	for _, j := range v.junctions {
		if j.origin != nil {
			j.markUpstream()
		}
	}
	// A search against the waits finishes last in a component with no way out, as in Kosaraju's algorithm.
	var finished []*junction
	seen := map[*junction]bool{}
	var search func(*junction)
	search = func(j *junction) {
		if j.reached || seen[j] {
			return
		}
		seen[j] = true
		for up := range j.upstream {
			search(up)
		}
		finished = append(finished, j)
	}
	for _, j := range v.junctions {
		search(j)
	}
	for _, j := range slices.Backward(finished) {
		if !j.reached {
			ring := shortestRing(firstWaitAfter(j))
			v.originAt(place{site: inRing, port: ring[0].from}).ring = ring
			j.markUpstream()
		}
	}
}

// upstream yields the junctions that this one helps to explain.
func (j *junction) upstream(yield func(*junction) bool) {
	for _, w := range j.waits {
		for _, up := range w.feeds {
			if !yield(up) {
				return
			}
		}
	}
}

func (j *junction) markUpstream() {
	if j.reached {
		return
	}
	j.reached = true
	for up := range j.upstream {
		up.markUpstream()
	}
}

// firstWaitAfter returns the first by name of the waits that a junction leads to.
func firstWaitAfter(j *junction) *wait {
	first := j.next[0]
	for w := range explore(j) {
		if w.from.index < first.from.index {
			first = w
		}
	}
	return first
}

// shortestRing returns the shortest cycle of waits that starts with one of them.
func shortestRing(first *wait) []*wait {
	before := explore(first.junction)
	var ring []*wait
	for w := before[first]; w != nil; w = before[w] {
		ring = append(ring, w)
	}
	ring = append(ring, first)
	slices.Reverse(ring)
	return slices.Clip(ring)
}

// explore maps each wait that a junction leads to onto the wait before it on a shortest way there.
func explore(start *junction) map[*wait]*wait {
	before := map[*wait]*wait{}
	entered := map[*junction]*wait{start: nil}
	for queue := []*junction{start}; len(queue) > 0; queue = queue[1:] {
		for _, w := range queue[0].next {
			if _, seen := before[w]; !seen {
				before[w] = entered[queue[0]]
			}
			if _, seen := entered[w.junction]; !seen {
				entered[w.junction] = w
				queue = append(queue, w.junction)
			}
		}
	}
	return before
}
