package diagnose

// view is the pause graph of one priority in one window.
type view struct {
	*topology
	limits           Thresholds
	priority, window int

	waits []*wait
	// outgoing holds each port's wait for its peer, and unseen whether neither end could tell, by port index.
	outgoing []*wait
	unseen   []bool

	switches  map[*node]*switchView
	junctions []*junction
	origins   []*origin
	byPlace   map[place]*origin
	// deadEnds are the origins that only mark where the data ends.
	deadEnds map[region][]*origin
}

func newView(t *topology, limits Thresholds, priority, window int) *view {
	v := &view{
		topology: t, limits: limits, priority: priority, window: window,
		outgoing: make([]*wait, len(t.ports)), unseen: make([]bool, len(t.ports)),
		switches: map[*node]*switchView{}, byPlace: map[place]*origin{}, deadEnds: map[region][]*origin{},
	}
	for _, p := range t.ports {
		w := v.weigh(p, p.peer)
		v.outgoing[p.index], v.unseen[p.index] = v.keep(w), !w.near.Known && !w.far.Known
		if p.peer == nil {
			v.keep(v.weigh(nil, p))
		}
	}
	for _, w := range v.waits {
		w.junction = v.explain(w)
		w.junction.waits = append(w.junction.waits, w)
	}
	v.findRings()
	v.trace()
	return v
}

// keep adds a wait to the graph if it is long enough to be an edge.
func (v *view) keep(w wait) *wait {
	if w.weight() < v.limits.Notice {
		return nil
	}
	kept := new(w)
	v.waits = append(v.waits, kept)
	return kept
}

// site is the sort of place at which a trail of pauses ends.
type site int

const (
	atHost site = iota
	atSwitch
	// atWatchdog is a switch port that tripped its neighbour's watchdog, for no cause that still shows.
	atWatchdog
	inRing
	inTheDark
	beyondPort
)

// place identifies an origin from one window to the next.
type place struct {
	site   site
	node   *node
	port   *port
	region region
}

// origin is where trails of pauses end.
type origin struct {
	place
	view      *view
	junctions []*junction
	ring      []*wait
	// tree lists the waits that it holds up, nearest first.
	tree []branch
	// absorbed is set on a dead end that another origin explains.
	absorbed bool
	measures
}

func (v *view) originAt(at place) *origin {
	o := v.byPlace[at]
	if o == nil {
		o = &origin{place: at, view: v}
		v.byPlace[at] = o
		v.origins = append(v.origins, o)
		if o.isDeadEnd() {
			v.deadEnds[at.region] = append(v.deadEnds[at.region], o)
		}
	}
	return o
}

func (o *origin) isDeadEnd() bool { return o.site == inTheDark || o.site == beyondPort }

// entering returns the waits that end at the origin itself.
func (o *origin) entering() []*wait {
	waits := o.ring
	for _, j := range o.junctions {
		waits = append(waits, j.waits...)
	}
	return waits
}
