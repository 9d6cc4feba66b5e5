package link

import (
	"log/slog"
	"maps"
	"slices"
	"sync"

	"roce_exporter/internal/fabric"
)

// Tally counts the failures of one source of one switch. It logs a failure when it starts and when
// it ends, not each time that it recurs.
type Tally struct {
	source string
	logger *slog.Logger

	mu     sync.Mutex
	counts map[Reason]int
	// open holds what has been logged for each subject since that last worked.
	open map[string][]Reason
}

// NewTally returns a tally for the source gnmi or nxapi.
func NewTally(source string, logger *slog.Logger) *Tally {
	return &Tally{source: source, logger: logger.With("source", source), counts: map[Reason]int{}, open: map[string][]Reason{}}
}

// Fail counts a failure of a subject: the connection, a subscription, a path or a command.
func (t *Tally) Fail(subject string, err error) {
	reason := ReasonOf(err)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[reason]++
	if !slices.Contains(t.open[subject], reason) {
		t.open[subject] = append(t.open[subject], reason)
		t.logger.Warn("Cannot read from the switch", "what", subject, "reason", string(reason), "err", err.Error())
	}
}

// Recover notes that a subject works.
func (t *Tally) Recover(subject string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, failed := t.open[subject]; failed {
		delete(t.open, subject)
		t.logger.Info("Reading from the switch again", "what", subject)
	}
}

// AppendSamples appends the count of each reason that has occurred.
func (t *Tally) AppendSamples(samples []fabric.Sample) []fabric.Sample {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, reason := range slices.Sorted(maps.Keys(t.counts)) {
		samples = append(samples, fabric.SourceErrors.Sample(float64(t.counts[reason]), t.source, string(reason)))
	}
	return samples
}
