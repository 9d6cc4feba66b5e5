package live

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/stack"
)

// ticketWait is more than the longest that the shipped Alertmanager config holds a ticket back.
const ticketWait = 4 * time.Minute

// truth holds notifications against what the scenario injected.
type truth struct {
	run     *scenario.Run
	faultAt time.Time
	// unreported are the faults that have yet to get the notification they call for.
	unreported []scenario.Cause
}

func newTruth(run *scenario.Run, faultAt time.Time) *truth {
	return &truth{run: run, faultAt: faultAt, unreported: slices.Clone(run.Causes)}
}

// judge returns the faults that a notification is the first to report, or why it is a false page.
func (t *truth) judge(n stack.Notification) (reported []scenario.Cause, err error) {
	early := n.Received.Before(t.faultAt)
	if n.IsPage() && (early || t.run.Scenario.Healthy) {
		return nil, errors.New("a healthy fabric paged")
	}
	t.unreported = slices.DeleteFunc(t.unreported, func(cause scenario.Cause) bool {
		if early || !reports(n, cause) {
			return false
		}
		reported = append(reported, cause)
		return true
	})
	return reported, nil
}

// reports tells whether a notification names a fault's place, as a page if the fault is urgent.
func reports(n stack.Notification, cause scenario.Cause) bool {
	if cause.Urgent && !n.IsPage() {
		return false
	}
	for _, alert := range n.Alerts {
		system, port := alert.Labels["system"], alert.Labels["port"]
		for _, place := range slices.Concat(cause.Origins, cause.Faulty) {
			if alert.Status == "firing" && system == place.System && (port == place.Port || port == "" || place.Port == "") {
				return true
			}
		}
	}
	return false
}

// deadline is when the run can be judged, given what has come so far. A healthy one must stay quiet
// to its end, and a fault is settled by its notification.
func (t *truth) deadline() time.Time {
	end := t.faultAt.Add(t.run.End.Sub(t.run.FaultAt))
	switch {
	case len(t.unreported) > 0:
		return end.Add(ticketWait)
	case t.run.Scenario.Healthy:
		return end
	default:
		return t.faultAt
	}
}

// missed returns an error for each fault that is still unreported.
func (t *truth) missed() error {
	var misses []error
	for _, cause := range t.unreported {
		wanted := "notification"
		if cause.Urgent {
			wanted = "page"
		}
		misses = append(misses, fmt.Errorf("no %s has named the fault: %s", wanted, describe(cause)))
	}
	return errors.Join(misses...)
}
