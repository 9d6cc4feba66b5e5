package kernel_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// page is the samples of one scrape.
type page model.Vector

func parsePage(t *testing.T, text string) page {
	t.Helper()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text + "\n"))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
	if err != nil {
		t.Fatal(err)
	}
	return page(samples)
}

// find returns the samples that fit a selector, which is a name followed by label=value words.
func (p page) find(selector string) page {
	words := strings.Fields("__name__=" + selector)
	return slices.DeleteFunc(slices.Clone(p), func(s *model.Sample) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			label, value, _ := strings.Cut(word, "=")
			return string(s.Metric[model.LabelName(label)]) != value
		})
	})
}

func (p page) value(t *testing.T, selector string) float64 {
	t.Helper()
	found := p.find(selector)
	if len(found) != 1 {
		t.Fatalf("want one %s, got %v", selector, found)
	}
	return float64(found[0].Value)
}

// values gives the value that each selector's only sample must have.
type values map[string]float64

// absent is the value of a selector that must fit nothing.
var absent = math.Inf(-1)

// expect adds the words of common to each selector.
func (p page) expect(t *testing.T, common string, want values) {
	t.Helper()
	for selector, value := range want {
		switch found := p.find(selector + " " + common); {
		case value == absent && len(found) != 0:
			t.Errorf("want no %s %s, got %v", selector, common, found)
		case value != absent && (len(found) != 1 || float64(found[0].Value) != value):
			t.Errorf("want one %s %s of %v, got %v", selector, common, value, found)
		}
	}
}

// Comments are most of a page, and the serial line is slow.
const withoutComments = " >/tmp/page; grep -v '^#' /tmp/page"

// scrape asks the daemon, within Prometheus's default timeout.
func (g *guest) scrape(t *testing.T) page {
	t.Helper()
	return parsePage(t, g.run(t, "timeout 10 wget -qO- http://127.0.0.1:14791/metrics"+withoutComments))
}

// dump runs a new process, which sees settings that the daemon would take some time to read again.
func (g *guest) dump(t *testing.T) page {
	t.Helper()
	return parsePage(t, g.run(t, "%s", asNobody("dump")+withoutComments))
}
