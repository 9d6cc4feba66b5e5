package scorecard

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// Card adds up verdicts. The zero value is ready for use.
type Card struct {
	entries []entry
}

type entry struct {
	Trial
	Verdict
}

// Add enters the verdict of a trial.
func (c *Card) Add(trial Trial, verdict Verdict) {
	c.entries = append(c.entries, entry{trial, verdict})
}

// figure is one measure of the card.
type figure struct {
	name string
	of   func(Verdict) Ratio
}

// Write prints the card as two Markdown tables: by variant, and by scenario.
func (c *Card) Write(w io.Writer) {
	alerted := figure{"Faults that raise the right alert", func(v Verdict) Ratio { return v.Alerted }}
	port := figure{"Origin port right", func(v Verdict) Ratio { return v.Port }}
	falsePages := figure{"Healthy runs with a page", func(v Verdict) Ratio { return v.FalsePages }}

	fmt.Fprintf(w, "| %d simulated runs | Everything observed | A tenth silent | Frames-only switches | All |\n|---|---|---|---|---|\n", len(c.entries))
	for _, f := range []figure{
		alerted,
		{"The same, and the alert names the right device", func(v Verdict) Ratio { return v.Located }},
		{"The same, by a rule or by the diagnosis", func(v Verdict) Ratio { return v.Explained }},
		{"Urgent faults that page", func(v Verdict) Ratio { return v.Paged }},
		falsePages,
		{"Healthy runs with a ticket", func(v Verdict) Ratio { return v.FalseTickets }},
		{"Origin device right", func(v Verdict) Ratio { return v.Device }},
		port,
		{"Runs with a wrong origin at high confidence", func(v Verdict) Ratio { return v.Overconfident }},
		{"Faulty runs in which the diagnosis pages for a bystander", func(v Verdict) Ratio { return v.Bystanders }},
		{"Faulty runs in which it blames a working link of DCQCN", func(v Verdict) Ratio { return v.WrongLink }},
		{"Frame-rate baseline: faults that raise any alert", func(v Verdict) Ratio { return v.FrameRateAlerted }},
		{"Frame-rate baseline: healthy runs with a page", func(v Verdict) Ratio { return v.FrameRateFalsePages }},
		{"Most-paused baseline: origin device right", func(v Verdict) Ratio { return v.MostPausedDevice }},
		{"Most-paused baseline: origin port right", func(v Verdict) Ratio { return v.MostPausedPort }},
	} {
		fmt.Fprintf(w, "| %s |", f.name)
		for _, variant := range Variants() {
			fmt.Fprintf(w, " %v |", c.sum(f, func(t Trial) bool { return t.Variant == variant }))
		}
		fmt.Fprintf(w, " %v |\n", c.sum(f, func(Trial) bool { return true }))
	}

	fmt.Fprint(w, "\n| Scenarios with a miss | Right alert | Origin port right | Pages when healthy |\n|---|---|---|---|\n")
	missed := map[string]bool{}
	for _, e := range c.entries {
		if e.Alerted.Count < e.Alerted.Of || e.Port.Count < e.Port.Of || e.FalsePages.Count > 0 {
			missed[e.Scenario.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(missed)) {
		named := func(t Trial) bool { return t.Scenario.Name == name }
		fmt.Fprintf(w, "| `%s` | %v | %v | %v |\n", name, c.sum(alerted, named), c.sum(port, named), c.sum(falsePages, named))
	}
}

func (c *Card) sum(f figure, include func(Trial) bool) Ratio {
	var sum Ratio
	for _, e := range c.entries {
		if include(e.Trial) {
			sum.Count += f.of(e.Verdict).Count
			sum.Of += f.of(e.Verdict).Of
		}
	}
	return sum
}

func (r Ratio) String() string {
	if r.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.1f%%)", r.Count, r.Of, 100*float64(r.Count)/float64(r.Of))
}

// Describe prints the trial's fabric, the truth, and all that was said, with times from the fault.
func (o *Outcome) Describe(w io.Writer) {
	since := func(at time.Time) string { return fmt.Sprintf("%+5.0fs", at.Sub(o.Run.FaultAt).Seconds()) }
	fmt.Fprintf(w, "%v\n  %s\n  devices:", o.Trial, o.Scenario.Description)
	for _, d := range o.Run.Fabric.Devices {
		fmt.Fprintf(w, " %s=%s", d.Name, d.Vendor)
		if d.Silent {
			fmt.Fprint(w, "(silent)")
		}
	}
	fmt.Fprintf(w, "\n  profiles: %d\n", len(o.Run.Profiles))
	for _, cause := range o.Run.Causes {
		fmt.Fprintf(w, "  truth: %s at %v, pause origin %v\n", cause.Mode, cause.Faulty, cause.Origins)
	}
	for _, a := range o.Alerts {
		var labels []string
		for _, name := range slices.Sorted(maps.Keys(a.Labels)) {
			if name != "alertname" {
				labels = append(labels, name+"="+a.Labels[name])
			}
		}
		fmt.Fprintf(w, "  %s alert %s %s\n", since(a.At), a.Labels["alertname"], strings.Join(labels, " "))
	}
	for _, report := range o.Reports {
		for _, in := range report.Incidents {
			fmt.Fprintf(w, "  %s incident %s at %v: %s, %s confidence, %d victims\n",
				since(report.Time), in.Kind, in.Endpoint, in.Severity, in.Confidence, len(in.Victims))
		}
	}
	fmt.Fprintf(w, "  baselines: %d ports page on frame rate, most paused is %q\n", o.Baseline.FrameRatePages, o.Baseline.MostPaused)
}
