package main

import (
	"fmt"
	"io"
	"strings"
)

// report writes Markdown tables. A ratio is the first contender's figure over the one beside it.
func report(out io.Writer, title string, p plan, results []result) error {
	var text strings.Builder
	row := func(label string, cell func(i int, r result) string) {
		text.WriteString("| " + label + " |")
		for i, r := range results {
			text.WriteString(" " + cell(i, r) + " |")
		}
		text.WriteString("\n")
	}
	head := func(label string) {
		text.WriteString("\n")
		row(label, func(_ int, r result) string { return r.name })
		text.WriteString(strings.Repeat("|---", 1+len(results)) + "|\n")
	}
	cost := func(label, format string, figure func(result) float64) {
		row(label, func(i int, r result) string {
			if i == 0 {
				return fmt.Sprintf(format, figure(r))
			}
			return fmt.Sprintf(format+" (%.2f)", figure(r), figure(results[0])/figure(r))
		})
	}

	head(title)
	row("Series, and RDMA or pause series among them", func(_ int, r result) string { return fmt.Sprint(r.page.series, ", ", r.page.useful) })
	row("Page, plain and with gzip", func(_ int, r result) string {
		return fmt.Sprintf("%d KiB, %.1f KiB", r.page.bytes>>10, float64(r.page.gzipBytes)/1024)
	})
	cost("CPU a scrape", "%.2f ms", func(r result) float64 { return r.plain.Seconds() * 1e3 })
	cost("CPU a scrape, gzip", "%.2f ms", func(r result) float64 { return r.gzip.Seconds() * 1e3 })
	if p.pacedScrapes > 0 {
		cost(fmt.Sprintf("CPU a scrape, gzip, one every %v", p.pace), "%.2f ms", func(r result) float64 { return r.slow.Seconds() * 1e3 })
	}
	cost("CPU an RDMA or pause series", "%.1f µs", func(r result) float64 { return r.plain.Seconds() * 1e6 / float64(r.page.useful) })
	cost("CPU an RDMA or pause series, gzip", "%.1f µs", func(r result) float64 { return r.gzip.Seconds() * 1e6 / float64(r.page.useful) })
	cost("Resident memory", "%.1f MiB", func(r result) float64 { return float64(r.memory.resident) / 1024 })
	cost("Of that, anonymous", "%.1f MiB", func(r result) float64 { return float64(r.memory.anonymous) / 1024 })

	head("Calls a port and scrape (the first scrape)")
	for _, kind := range kindsOfCall(results) {
		row(kind, func(_ int, r result) string {
			return fmt.Sprintf("%.3g (%.3g)", float64(r.laterCalls[kind])/nics, float64(r.firstCalls[kind])/nics)
		})
	}
	_, err := io.WriteString(out, text.String())
	return err
}
