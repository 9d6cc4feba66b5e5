package main

import (
	"io"
	"maps"
	"slices"
	"time"
)

// result is all that was measured of one contender. Times are CPU a scrape.
type result struct {
	name              string
	page              page
	plain, gzip, slow time.Duration
	memory            memory
	// firstCalls are those of the scrape that reads every setting, and laterCalls those of the next.
	firstCalls, laterCalls calls
}

// calls counts kernel calls by their kind.
type calls map[string]int

// callCounter returns the calls since it was last asked.
type callCounter interface {
	take() (calls, error)
	io.Closer
}

func (b bench) run(out io.Writer, p plan) error {
	var exporters []*exporter
	results := make([]result, len(b.contenders))
	for i, c := range b.contenders {
		e, err := start(c)
		if err != nil {
			return err
		}
		defer e.stop()
		exporters, results[i].name = append(exporters, e), c.name
	}
	// Counting slows the calls down, so it ends before anything is timed.
	if err := b.countCalls(exporters, results); err != nil {
		return err
	}
	plain, err := medianCost(exporters, "identity", p.rounds, p.scrapes, 0)
	if err != nil {
		return err
	}
	gzip, err := medianCost(exporters, "gzip", p.rounds, p.scrapes, 0)
	if err != nil {
		return err
	}
	slow := make([]time.Duration, len(exporters))
	if p.pacedScrapes > 0 {
		if slow, err = medianCost(exporters, "gzip", 1, p.pacedScrapes, p.pace); err != nil {
			return err
		}
	}
	for i, e := range exporters {
		r := &results[i]
		r.plain, r.gzip, r.slow = plain[i], gzip[i], slow[i]
		if r.memory, err = e.memory(); err != nil {
			return err
		}
		if r.page, err = e.page(); err != nil {
			return err
		}
	}
	return report(out, b.title, p, results)
}

func (b bench) countCalls(exporters []*exporter, results []result) error {
	counter, err := b.watch()
	if err != nil {
		return err
	}
	defer counter.Close()
	for i, e := range exporters {
		for _, into := range []*calls{&results[i].firstCalls, &results[i].laterCalls} {
			if _, err := e.scrape("identity"); err != nil {
				return err
			}
			if *into, err = counter.take(); err != nil {
				return err
			}
		}
	}
	return nil
}

// medianCost has the exporters take turns scrape by scrape, so that all meet the same load on the
// machine. A round's CPU time includes what an exporter does between its scrapes.
func medianCost(exporters []*exporter, encoding string, rounds, scrapes int, pause time.Duration) ([]time.Duration, error) {
	clocks := make([][]time.Duration, len(exporters))
	for round := 0; ; round++ {
		for i, e := range exporters {
			now, err := e.cpu()
			if err != nil {
				return nil, err
			}
			clocks[i] = append(clocks[i], now)
		}
		if round == rounds {
			break
		}
		for range scrapes {
			time.Sleep(pause)
			for _, e := range exporters {
				if _, err := e.scrape(encoding); err != nil {
					return nil, err
				}
			}
		}
	}
	medians := make([]time.Duration, len(exporters))
	for i, clock := range clocks {
		costs := make([]time.Duration, rounds)
		for round := range costs {
			costs[round] = (clock[round+1] - clock[round]) / time.Duration(scrapes)
		}
		slices.Sort(costs)
		medians[i] = costs[rounds/2]
	}
	return medians, nil
}

func kindsOfCall(results []result) []string {
	all := calls{}
	for _, r := range results {
		maps.Copy(all, r.firstCalls)
		maps.Copy(all, r.laterCalls)
	}
	return slices.Sorted(maps.Keys(all))
}
