package scorecard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"roce_exporter/internal/lab/backfill"
)

// Alert is an alert that fired.
type Alert struct {
	Labels map[string]string
	// At is when it first did.
	At time.Time
}

// Rules evaluates rule files with promtool. Its test runner is the one way to have Prometheus's
// own rule manager go through virtual time in order, which `for` and self-reading rules need.
type Rules struct {
	files []string
	// metrics are the names that the files mention. Other series would only slow promtool down.
	metrics map[string]bool
}

// LoadRules finds the *.rules.yml files of a folder.
func LoadRules(dir string) (*Rules, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("reading the rules: %w", err)
	}
	rules := &Rules{metrics: map[string]bool{}}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".rules.yml") {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("reading the rules: %w", err)
		}
		rules.files = append(rules.files, file)
		for _, word := range wordPattern.FindAllString(string(content), -1) {
			rules.metrics[word] = true
		}
	}
	if len(rules.files) == 0 {
		return nil, fmt.Errorf("%s holds no *.rules.yml file", dir)
	}
	return rules, nil
}

// The layout of promtool's test file.
type (
	testFile struct {
		RuleFiles          []string    `yaml:"rule_files"`
		EvaluationInterval string      `yaml:"evaluation_interval"`
		Tests              []testGroup `yaml:"tests"`
	}
	testGroup struct {
		Interval    string        `yaml:"interval"`
		InputSeries []inputSeries `yaml:"input_series"`
		Queries     []testQuery   `yaml:"promql_expr_test"`
	}
	inputSeries struct {
		Series string `yaml:"series"`
		Values string `yaml:"values"`
	}
	testQuery struct {
		Expr     string `yaml:"expr"`
		EvalTime string `yaml:"eval_time"`
	}
)

// evaluate returns the alerts that fire over a recording, earliest first. It leaves files in dir.
func (r *Rules) evaluate(ctx context.Context, dir string, recording *backfill.Recording, every time.Duration) ([]Alert, error) {
	length := seconds(recording.End().Sub(recording.Start))
	// The query expects no result, so promtool fails the test and prints what it got.
	group := testGroup{Interval: seconds(recording.Interval), Queries: []testQuery{{
		Expr:     fmt.Sprintf(`min_over_time(timestamp(ALERTS{alertstate="firing"})[%s:%s])`, length, seconds(every)),
		EvalTime: length,
	}}}
	for _, series := range recording.Series {
		if r.metrics[series.Name] {
			group.InputSeries = append(group.InputSeries, inputSeries{selector(series), values(series, recording.Start)})
		}
	}
	content, err := yaml.Marshal(testFile{RuleFiles: r.files, EvaluationInterval: seconds(every), Tests: []testGroup{group}})
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "run.yml")
	if err := os.WriteFile(file, content, 0o600); err != nil {
		return nil, err
	}

	promtool := exec.CommandContext(ctx, "promtool", "test", "rules", file)
	// Most of promtool's time would otherwise go to collecting a small heap.
	promtool.Env = append(os.Environ(), "GOGC=800", "GOMAXPROCS=1", "TMPDIR="+dir)
	output, err := promtool.CombinedOutput()
	if err == nil {
		return nil, nil
	}
	_, got, found := strings.Cut(string(output), "got: ")
	if exit := new(exec.ExitError); !errors.As(err, &exit) || !found {
		return nil, fmt.Errorf("promtool: %w: %s", err, output)
	}
	return parseAlerts(got, recording.Start)
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.0fs", d.Seconds()) }

func selector(series *backfill.Series) string {
	pairs := make([]string, len(series.Labels))
	for i, label := range series.Labels {
		pairs[i] = label.Name + "=" + strconv.Quote(label.Value)
	}
	return series.Name + "{" + strings.Join(pairs, ",") + "}"
}

// values writes a series in promtool's notation, on a clock that starts at zero as promtool's does.
func values(series *backfill.Series, start time.Time) string {
	offset := 0.0
	if strings.HasSuffix(series.Name, "_timestamp_seconds") {
		offset = float64(start.UnixMilli()) / 1e3
	}
	var words []string
	for i := 0; i < len(series.Values); i++ {
		switch value := series.Values[i]; {
		case series.WentStale(i):
			words = append(words, "stale")
		case math.IsNaN(value):
			words = append(words, "_")
		default:
			word, first := strconv.FormatFloat(value-offset, 'f', -1, 64), i
			for i+1 < len(series.Values) && series.Values[i+1] == value {
				i++
			}
			if i > first {
				word += "+0x" + strconv.Itoa(i-first)
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

const quoted = `"(?:[^"\\]|\\.)*"`

var (
	wordPattern   = regexp.MustCompile(`[\w:]+`)
	samplePattern = regexp.MustCompile(`\{((?:[^"}]|` + quoted + `)*)\} ([-+.\dE]+)`)
	labelPattern  = regexp.MustCompile(`(\w+)=(` + quoted + `)`)
)

// parseAlerts reads samples such as `{alertname="A", port="1"} 1.5E+02, {...} 3E+02`.
func parseAlerts(text string, start time.Time) ([]Alert, error) {
	var alerts []Alert
	for _, sample := range samplePattern.FindAllStringSubmatch(text, -1) {
		at, err := strconv.ParseFloat(sample[2], 64)
		if err != nil {
			return nil, fmt.Errorf("promtool printed %s: %w", sample[0], err)
		}
		alert := Alert{Labels: map[string]string{}, At: start.Add(time.Duration(at * float64(time.Second)))}
		for _, label := range labelPattern.FindAllStringSubmatch(sample[1], -1) {
			if alert.Labels[label[1]], err = strconv.Unquote(label[2]); err != nil {
				return nil, fmt.Errorf("promtool printed %s: %w", sample[0], err)
			}
		}
		delete(alert.Labels, "alertstate")
		alerts = append(alerts, alert)
	}
	if len(alerts) == 0 {
		return nil, fmt.Errorf("promtool printed no samples: %s", text)
	}
	slices.SortStableFunc(alerts, func(a, b Alert) int {
		return cmp.Or(a.At.Compare(b.At), strings.Compare(a.Labels["alertname"], b.Labels["alertname"]))
	})
	return alerts, nil
}
