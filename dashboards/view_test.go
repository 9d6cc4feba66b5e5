package main

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
)

// What a reader sees on a dashboard, as far as the queries and the options decide it.

func (v view) panel(title string) panelJSON {
	v.Helper()
	i := slices.IndexFunc(v.Panels, func(p panelJSON) bool { return p.Title == title && p.Type != "row" })
	if i < 0 {
		v.Fatalf("%s has no panel %q", v.UID, title)
	}
	return v.Panels[i]
}

func format(value model.SampleValue) string { return strconv.FormatFloat(float64(value), 'g', 4, 64) }

func (v view) wantFigure(title, want string) {
	v.Helper()
	p := v.panel(title)
	var shown []string
	for _, sample := range v.run(p.Targets[0]) {
		shown = append(shown, format(sample.Value))
	}
	if got := cmp.Or(strings.Join(shown, " "), p.FieldConfig.Defaults.NoValue); got != want {
		v.Errorf("%s: %s shows %s, want %s", v.UID, title, got, want)
	}
}

var legendLabel = regexp.MustCompile(`\{\{\w+\}\}`)

// curves returns the last value of each curve of a graph, by its legend.
func (v view) curves(title string) map[string]float64 {
	v.Helper()
	curves := map[string]float64{}
	for _, target := range v.panel(title).Targets {
		for _, sample := range v.run(target) {
			legend := legendLabel.ReplaceAllStringFunc(target.LegendFormat, func(label string) string {
				return string(sample.Metric[model.LabelName(strings.Trim(label, "{}"))])
			})
			if _, twice := curves[legend]; twice {
				v.Errorf("%s: %s has two curves named %q", v.UID, title, legend)
			}
			curves[legend] = float64(sample.Value)
		}
	}
	return curves
}

func (v view) wantCurve(title, legend string, least, most float64) {
	v.Helper()
	curves := v.curves(title)
	if got, drawn := curves[legend]; !drawn || got < least || got > most {
		v.Errorf("%s: %s has %v, want %q from %g to %g", v.UID, title, curves, legend, least, most)
	}
}

// row holds cells by the titles of their columns.
type row map[string]string

// rows merges and sorts a table's queries as its options say.
func (v view) rows(title string) []row {
	v.Helper()
	p := v.panel(title)
	titles := map[string]string{}
	for _, o := range p.FieldConfig.Overrides {
		titles[o.Matcher.Options] = property[string](v, o, "displayName")
	}
	var rows []row
	for _, target := range p.Targets {
		field := "Value"
		if len(p.Targets) > 1 {
			field += " #" + target.RefID
		}
		for _, sample := range v.run(target) {
			cells := row{}
			for label, value := range sample.Metric {
				if titles[string(label)] == "" {
					v.Errorf("%s: %s would show a stray column %s", v.UID, title, label)
				}
				cells[titles[string(label)]] = string(value)
			}
			i := slices.IndexFunc(rows, cells.within)
			if i < 0 {
				i, rows = len(rows), append(rows, cells)
			}
			if titles[field] != "" {
				rows[i][titles[field]] = sample.Value.String()
			}
		}
	}
	for _, key := range slices.Backward(p.Options.SortBy) {
		if !slices.Contains(slices.Collect(maps.Values(titles)), key.DisplayName) {
			v.Errorf("%s: %s is sorted by %s, which is no column", v.UID, title, key.DisplayName)
		}
		slices.SortStableFunc(rows, func(a, b row) int {
			if key.Desc {
				a, b = b, a
			}
			return cmp.Or(cmp.Compare(numeric(a[key.DisplayName]), numeric(b[key.DisplayName])), cmp.Compare(a[key.DisplayName], b[key.DisplayName]))
		})
	}
	return rows
}

func numeric(cell string) float64 {
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return math.Inf(-1)
	}
	return value
}

func (r row) within(other row) bool {
	for title, cell := range r {
		if other[title] != cell {
			return false
		}
	}
	return true
}

func (v view) wantOnTop(title string, want row) {
	v.Helper()
	if rows := v.rows(title); len(rows) == 0 || !want.within(rows[0]) {
		v.Errorf("%s: %s starts with %v, want %v", v.UID, title, rows[:min(3, len(rows))], want)
	}
}

func (v view) wantRow(title string, want row) {
	v.Helper()
	if rows := v.rows(title); !slices.ContainsFunc(rows, want.within) {
		v.Errorf("%s: %s has %v, want %v among them", v.UID, title, rows, want)
	}
}

func (v view) wantNoRows(titles ...string) {
	v.Helper()
	for _, title := range titles {
		if rows := v.rows(title); len(rows) > 0 {
			v.Errorf("%s: %s has %v, want nothing", v.UID, title, rows)
		}
	}
}
