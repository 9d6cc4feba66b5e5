package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"slices"
	"time"

	"roce_exporter/internal/lab/stack"
)

const (
	// history fills Prometheus's look-back window, and so all that a query has to decode.
	history = 5 * time.Minute
	// settle is how many rounds it takes for each group to have the others' results.
	settle = 2
	// stormLength is long enough for every stalled port to have become a stopped one.
	stormLength = 40 * time.Second
)

// cost is the least CPU that each rule took in any round, which leaves out garbage collection, and its series.
type cost struct {
	cpu    map[*rule]time.Duration
	series map[*rule]int
	// all is the CPU of all rounds together, garbage collection included.
	all    time.Duration
	rounds int
}

// replay loads a fabric into Prometheus, and evaluates the rules on it while it is busy, then with a storm in every pod.
func replay(ctx context.Context, out io.Writer, o options, groups []*group) error {
	start := time.Now().Add(-time.Hour).Truncate(time.Hour)
	at := start.Add(history)
	stormAt := at.Add(time.Duration(settle+o.rounds-1) * scrapeInterval)
	pod := recordPod(start, stormAt, stormAt.Add(stormLength+time.Duration(o.rounds)*scrapeInterval))

	prometheus, err := stack.StartPrometheus(ctx, stack.Options{
		Dir: o.dir, Flags: []string{stack.RemoteWriteReceiver, "--query.timeout=1h"},
	})
	if err != nil {
		return err
	}
	defer prometheus.Stop()
	series := o.pods() * len(pod.Series)
	log.Printf("Loading %d series of %d hosts", series, o.pods()*hostsPerPod)
	for n := range o.pods() {
		if err := numbered(pod, n).Write(ctx, prometheus.URL()); err != nil {
			return err
		}
	}

	log.Print("Evaluating the rules on the busy fabric")
	if _, err := measure(ctx, prometheus, groups, &at, settle); err != nil {
		return err
	}
	busy, err := measure(ctx, prometheus, groups, &at, o.rounds)
	if err != nil {
		return err
	}
	log.Print("Evaluating them in the storm")
	if _, err := measure(ctx, prometheus, fast(groups), &at, int(stormLength/scrapeInterval)); err != nil {
		return err
	}
	storm, err := measure(ctx, prometheus, groups, &at, o.rounds)
	if err != nil {
		return err
	}
	memory, err := peakMemory(prometheus.Server)
	if err != nil {
		return err
	}

	fmt.Fprintf(out, "%d hosts, %d NICs, %d switch ports: %d series\n\n", o.pods()*hostsPerPod, o.pods()*hostsPerPod*nicsPerHost, o.pods()*portsPerPod, series)
	writeCosts(out, groups, busy, storm, o.verbose)
	fmt.Fprintf(out, "Peak memory: %.2f GB, %.0f bytes for each scraped series\n", memory/1e9, memory/float64(series))
	return nil
}

// measure evaluates the groups once for each round, moving the time on by a scrape after each.
func measure(ctx context.Context, prometheus *stack.Prometheus, groups []*group, at *time.Time, rounds int) (cost, error) {
	c := cost{cpu: map[*rule]time.Duration{}, series: map[*rule]int{}, rounds: rounds}
	began := cpuTime(prometheus.Server)
	for round := range rounds {
		for _, g := range groups {
			for _, r := range g.Rules {
				before := cpuTime(prometheus.Server)
				if err := r.evaluate(ctx, prometheus, *at); err != nil {
					return c, fmt.Errorf("%s: %w", r.name(), err)
				}
				if used := cpuTime(prometheus.Server) - before; round == 0 || used < c.cpu[r] {
					c.cpu[r] = used
				}
				c.series[r] = len(r.result)
			}
		}
		*at = at.Add(scrapeInterval)
	}
	c.all = cpuTime(prometheus.Server) - began
	return c, nil
}

// fast returns the groups that run at least every other scrape.
func fast(groups []*group) []*group {
	return slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return g.Interval > 2*scrapeInterval })
}

func (c cost) of(g *group) (seconds float64, recorded int) {
	for _, r := range g.Rules {
		seconds += c.cpu[r].Seconds()
		if r.Record != "" {
			recorded += c.series[r]
		}
	}
	return seconds, recorded
}

func writeCosts(out io.Writer, groups []*group, busy, storm cost, verbose bool) {
	fmt.Fprintln(out, "| Group | Interval | Busy: CPU seconds | Busy: series | Storm: CPU seconds | Storm: series |\n|---|---|---|---|---|---|")
	for _, g := range groups {
		busySeconds, busySeries := busy.of(g)
		stormSeconds, stormSeries := storm.of(g)
		fmt.Fprintf(out, "| `%s` | %.0f s | %.2f | %d | %.2f | %d |\n", g.Name, g.Interval.Seconds(), busySeconds, busySeries, stormSeconds, stormSeries)
		for _, r := range g.Rules {
			if verbose {
				fmt.Fprintf(out, "| %s %v | | %.3f | %d | %.3f | %d |\n", r.name(), r.Labels, busy.cpu[r].Seconds(), busy.series[r], storm.cpu[r].Seconds(), storm.series[r])
			}
		}
	}
	fmt.Fprintln(out)
	busy.writeTotal(out, "Busy", groups)
	storm.writeTotal(out, "Storm", groups)
}

func (c cost) writeTotal(out io.Writer, name string, groups []*group) {
	var round, cores, samples float64
	var series int
	alerts := map[string]int{}
	for _, g := range groups {
		seconds, recorded := c.of(g)
		round, series = round+seconds, series+recorded
		cores, samples = cores+seconds/g.Interval.Seconds(), samples+float64(recorded)/g.Interval.Seconds()
		for _, r := range g.Rules {
			if r.Alert != "" && c.series[r] > 0 {
				alerts[r.Alert] += c.series[r]
			}
		}
	}
	fmt.Fprintf(out, "%s: %.2f cores, %.2f with garbage collection; %d recorded series, %.0f samples a second; alerts that match: %v\n",
		name, cores, cores*c.all.Seconds()/float64(c.rounds)/round, series, samples, alerts)
}
