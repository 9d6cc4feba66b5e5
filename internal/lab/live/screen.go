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
	barWidth  = 30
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
	s.field("Alertmanager", lab.Alertmanager.URL())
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

func (s *screen) heading() {
	s.line("\n%s", s.paint(faint, fmt.Sprintf("%8s  %-*s  %s", "Time", barWidth+11, "RDMA traffic, as Prometheus sees it", "Ports getting pause")))
}

func (s *screen) status(sinceFault time.Duration, bitsPerSecond float64, paused int) {
	s.fullBar = max(s.fullBar, bitsPerSecond, 1)
	share, color := bitsPerSecond/s.fullBar, green
	if share < 0.5 {
		color = red
	}
	filled := int(math.Round(share * barWidth))
	bar := s.paint(color, strings.Repeat("█", filled)) + s.paint(faint, strings.Repeat("·", barWidth-filled))
	s.line("%+6d s  %s %5.0f Gb/s  %d", seconds(sinceFault), bar, bitsPerSecond/1e9, paused)
}

func seconds(d time.Duration) int { return int(d.Round(time.Second).Seconds()) }

// fault tells what only the simulation knows, for the reader to hold the notifications against.
func (s *screen) fault(run *scenario.Run) {
	if len(run.Causes) == 0 {
		s.line("%6d s  %s", 0, s.paint(bold, "The scenario starts. It must not page."))
	}
	for _, cause := range run.Causes {
		places := cause.Origins
		if len(places) == 0 {
			places = cause.Faulty
		}
		names := make([]string, len(places))
		for i, place := range places {
			names[i] = place.String()
		}
		s.line("%6d s  %s", 0, s.paint(yellow, fmt.Sprintf("Fault injected: %s at %s", cause.Mode, strings.Join(firstFew(names), ", "))))
	}
	if length := run.End.Sub(run.FaultAt); length > 5*time.Minute {
		s.line("%8s  %s", "", s.paint(faint, fmt.Sprintf("This one takes up to %.0f minutes to judge.", length.Minutes())))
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
