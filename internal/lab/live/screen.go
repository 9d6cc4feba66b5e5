package live

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"roce_exporter/internal/lab/model"
	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/stack"
	"roce_exporter/internal/text"
)

const (
	textWidth = 76
	barWidth  = 24
	// listed is how many of a notification's alerts, or of a fault's places, are shown.
	listed = 5
)

// A style is the parameter of a terminal's SGR sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
)

// screen prints the demo.
type screen struct {
	out   io.Writer
	color bool
	// err is the first write that failed.
	err error
	// fullBar is the traffic that fills the bar: the most that has been seen.
	fullBar float64
	// inTable is set while the lines on view are under the table's heading.
	inTable bool
}

func (s *screen) line(format string, args ...any) {
	if s.err == nil {
		_, s.err = fmt.Fprintf(s.out, format+"\n", args...)
	}
}

func (s *screen) paint(st style, content string) string {
	if !s.color {
		return content
	}
	return "\x1b[" + string(st) + "m" + content + "\x1b[0m"
}

func (s *screen) field(name, content string) {
	for _, line := range wrap(content, textWidth-14) {
		s.line("  %s  %s", s.paint(faint, fmt.Sprintf("%-12s", name)), line)
		name = ""
	}
}

func (s *screen) introduce(lab *Lab) {
	run := lab.Run
	s.line("\n%s The exporter, Prometheus, Alertmanager\nand their configs are the real ones.\n", s.paint(bold, "This fabric is simulated."))
	s.field("Scenario", run.Scenario.Name+". "+run.Scenario.Description)
	s.field("Hosts", census(run.Fabric.Hosts))
	s.field("Switches", census(run.Fabric.Switches())+", over gNMI")
	if !lab.options.Diagnose {
		s.field("Diagnosis", "off: the alert rules work alone")
	}
	s.line("")
	s.field("Fabric page", lab.ExporterURL+"/")
	s.field("Prometheus", lab.Prometheus.URL())
	s.line("\nWaiting for the first scrapes. Ctrl-C stops everything.")
}

// census counts devices by vendor, as in "16 (12 mlx5_core, 2 bnxt_en, 2 ice)".
func census(devices []*model.Device) string {
	var vendors []model.Vendor
	counts := map[model.Vendor]int{}
	for _, d := range devices {
		if counts[d.Vendor]++; counts[d.Vendor] == 1 {
			vendors = append(vendors, d.Vendor)
		}
	}
	parts := make([]string, len(vendors))
	for i, vendor := range vendors {
		parts[i] = fmt.Sprintf("%d %s", counts[vendor], vendor)
	}
	return fmt.Sprintf("%d (%s)", len(devices), strings.Join(parts, ", "))
}

// vitals are the whole fabric's, as Prometheus has them.
type vitals struct{ bitsPerSecond, pausedPorts, cnpsPerSecond, dropsPerSecond float64 }

func (s *screen) row(at, content string) {
	if !s.inTable {
		s.inTable = true
		s.line("\n%s", s.paint(faint, fmt.Sprintf("%8s  %-*s  %12s  %7s  %7s", "Time", barWidth+11, "RDMA traffic", "Paused ports", "CNPs/s", "Drops/s")))
	}
	s.line("%8s  %s", at, content)
}

func (s *screen) status(sinceFault time.Duration, now vitals) {
	s.fullBar = max(s.fullBar, now.bitsPerSecond, 1)
	share, color := now.bitsPerSecond/s.fullBar, green
	if share < 0.5 {
		color = red
	}
	filled := int(math.Round(share * barWidth))
	bar := s.paint(color, strings.Repeat("█", filled)) + s.paint(faint, strings.Repeat("·", barWidth-filled))
	s.row(fmt.Sprintf("%+d s", seconds(sinceFault)), fmt.Sprintf("%s %5.0f Gb/s  %12.0f  %7.0f  %7.0f",
		bar, now.bitsPerSecond/1e9, now.pausedPorts, now.cnpsPerSecond, now.dropsPerSecond))
}

func (s *screen) aside(content string) { s.row("", s.paint(faint, content)) }

func seconds(d time.Duration) int { return int(d.Round(time.Second).Seconds()) }

// fault tells what only the simulation knows, for the reader to hold the notifications against.
func (s *screen) fault(run *scenario.Run) {
	if len(run.Causes) == 0 {
		s.row("0 s", s.paint(bold, "The scenario starts. It must not page."))
	}
	for _, cause := range run.Causes {
		at := "0 s"
		for _, line := range wrap("Fault injected: "+describe(cause), textWidth-8) {
			s.row(at, s.paint(yellow, line))
			at = ""
		}
	}
	minutes := math.Ceil(run.End.Sub(run.FaultAt).Minutes())
	if run.Scenario.Healthy {
		s.aside(fmt.Sprintf("It runs for about %.0f minutes.", minutes))
	} else if !slices.ContainsFunc(run.Causes, func(c scenario.Cause) bool { return c.Urgent }) {
		s.aside("This fault is not urgent, so its alert may take several minutes.")
	}
}

func describe(cause scenario.Cause) string {
	places := cause.Origins
	if len(places) == 0 {
		places = cause.Faulty
	}
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = place.String()
	}
	return fmt.Sprintf("%s at %s", cause.Mode, strings.Join(firstFew(names), ", "))
}

func (s *screen) right(content string) { s.mark(green, "✓", content) }
func (s *screen) wrong(err error)      { s.mark(red, "✗", err.Error()) }

func (s *screen) mark(color style, sign, content string) {
	for _, line := range wrap(content, textWidth) {
		s.line("%s  %s", s.paint(color, sign), line)
		sign = " "
	}
}

// suggest gives commands that work on the running lab. They are not wrapped, so that they can be pasted.
func (s *screen) suggest(lab *Lab) {
	s.line("\nThe lab runs until Ctrl-C, and any further notification will show here.")
	for _, step := range [][2]string{
		{"See the fabric", lab.ExporterURL + "/"},
		{"Read the diagnosis, with its evidence", "go run ./cmd/roce_exporter diagnose --prometheus.url=" + lab.Prometheus.URL()},
		{"List the other scenarios", "make scenarios"},
	} {
		s.line("\n  %s\n    %s", s.paint(faint, step[0]), step[1])
	}
}

func firstFew(all []string) []string {
	if len(all) <= listed {
		return all
	}
	return append(slices.Clip(all[:listed]), fmt.Sprintf("and %d more", len(all)-listed))
}

func (s *screen) notification(n stack.Notification, sinceFault time.Duration) {
	kind, color := "TICKET", yellow
	switch {
	case n.Status == "resolved":
		kind, color = "RESOLVED", green
	case n.IsPage():
		kind, color = "PAGE", red
	}
	when := fmt.Sprintf("%d s after the fault", seconds(sinceFault))
	if sinceFault < 0 {
		when = fmt.Sprintf("%d s before the fault", -seconds(sinceFault))
	}
	s.inTable = false
	edge := s.paint(color, "┃")
	s.line("\n%s %s, %s: %s", s.paint(color, "┏━"), s.paint(color, kind), when, text.Printable(n.CommonLabels["alertname"]))
	summaries := make([]string, len(n.Alerts))
	for i, alert := range n.Alerts {
		summaries[i] = alert.Annotations["summary"]
	}
	for _, summary := range firstFew(summaries) {
		for _, line := range wrap(summary, textWidth) {
			s.line("%s  %s", edge, s.paint(bold, line))
		}
	}
	s.line("%s", edge)
	for _, first := range n.Alerts[:min(1, len(n.Alerts))] {
		for _, line := range slices.Concat(wrap(first.Annotations["description"], textWidth), wrap("Runbook: "+first.Annotations["runbook"], textWidth)) {
			s.line("%s  %s", edge, line)
		}
	}
	s.line("%s %s\n", s.paint(color, "┗━"), s.paint(faint, "as received by Alertmanager's webhook"))
}

// wrap breaks text into printable lines, at spaces.
func wrap(content string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(content) {
		word = text.Printable(word)
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
