package esxi

import (
	"bytes"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"roce_exporter/internal/esxi/esxitest"
	"roce_exporter/internal/fabric"
	switches "roce_exporter/switch"
)

const (
	succeeded = "roce_source_success{esxi} 1"
	failed    = "roce_source_success{esxi} 0"
)

// watched is a fleet of one host, and its log.
type watched struct {
	*Fleet
	t     *testing.T
	mutex sync.Mutex
	log   bytes.Buffer
}

func (w *watched) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.log.Write(line)
}

func (w *watched) logged() string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.log.String()
}

// watch returns after the first poll.
func watch(t *testing.T, target switches.Target) *watched {
	t.Helper()
	w := &watched{t: t}
	w.Fleet = New(slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug})))
	w.loginPause = time.Millisecond
	t.Cleanup(w.Close)
	w.apply(target)
	return w
}

func (w *watched) apply(targets ...switches.Target) {
	w.t.Helper()
	if err := w.Apply(targets); err != nil {
		w.t.Fatal(err)
	}
	if err := w.WaitSynced(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
}

// series returns the reading as sorted lines of "name{label,label} value", less what depends on the clock.
func (w *watched) series() []string {
	reading, _ := w.Read("esx-01")
	var lines []string
	for _, s := range reading.Samples {
		if s.Signal != fabric.SourceDuration && s.Signal != fabric.ESXiLastPoll {
			lines = append(lines, s.Signal.Name+"{"+strings.Join(s.Labels, ",")+"} "+strconv.FormatFloat(s.Value, 'f', -1, 64))
		}
	}
	slices.Sort(lines)
	return lines
}

// expect wants a series that starts with each of want, and none for those marked "no ".
func (w *watched) expect(want ...string) {
	w.t.Helper()
	if unmet := unmet(w.series(), want); unmet != "" {
		w.t.Fatalf("want %s in\n%s\nlog:\n%s", unmet, strings.Join(w.series(), "\n"), w.logged())
	}
}

func (w *watched) await(want ...string) {
	w.t.Helper()
	if !eventually(func() bool { return unmet(w.series(), want) == "" }) {
		w.expect(want...)
	}
}

func unmet(series, want []string) string {
	for _, wish := range want {
		start, unwanted := strings.CutPrefix(wish, "no ")
		if slices.ContainsFunc(series, func(line string) bool { return strings.HasPrefix(line, start) }) == unwanted {
			return wish
		}
	}
	return ""
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

func calls(host *esxitest.Host, name string) int {
	return len(slices.DeleteFunc(host.Calls(), func(call string) bool { return call != name }))
}
