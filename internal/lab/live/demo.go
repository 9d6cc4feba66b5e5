package live

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"
)

// DemoOptions says what to play, and how to tell of it.
type DemoOptions struct {
	Options
	// Once ends the demo when the run has been judged, with an error if it went wrong.
	Once   bool
	Output io.Writer
	Color  bool
	// Log takes the exporters' warnings, in place of Logger.
	Log io.Writer
}

const (
	// The fabric's state is shown briskly for the first minute of a fault, and seldom after that.
	briskly, seldom = 5 * time.Second, 30 * time.Second

	alertsQuery = `count by (alertname, alertstate) (ALERTS{alertname!="RoCEHeartbeat"})`
)

// Demo plays a scenario and prints each notification as it arrives, until the context ends. It
// leaves nothing behind.
func Demo(ctx context.Context, options DemoOptions) error {
	screen := &screen{out: options.Output, color: options.Color}
	err := runDemo(ctx, options, screen)
	select {
	case <-ctx.Done():
		screen.line("\nStopped. Nothing is left running.")
		return nil
	default:
		return err
	}
}

func runDemo(ctx context.Context, options DemoOptions, screen *screen) error {
	// Until the first scrapes, the diagnosis rightly warns that Prometheus is empty.
	var level slog.LevelVar
	level.Set(slog.LevelError)
	options.Logger = slog.New(slog.NewTextHandler(options.Log, &slog.HandlerOptions{Level: &level}))
	lab, err := Start(ctx, options.Options)
	if err != nil {
		return err
	}
	defer lab.Close()
	screen.introduce(lab)
	faultAt, err := lab.Play(ctx)
	if err != nil {
		return err
	}
	level.Set(slog.LevelWarn)
	defer level.Set(slog.LevelError) // Nor is it news that they lose each other as they stop.
	d := &demo{lab: lab, screen: screen, once: options.Once, truth: newTruth(lab.Run, faultAt)}
	return d.narrate(ctx)
}

type demo struct {
	lab    *Lab
	screen *screen
	once   bool
	truth  *truth

	printed int
	// wrong is the first false page.
	wrong  error
	judged bool
	// alerts are those last shown.
	alerts []string
}

func (d *demo) narrate(ctx context.Context) error {
	fault := time.After(time.Until(d.truth.faultAt))
	// The first rates need two scrapes of the moving fabric.
	status := time.After(2*briskly + time.Second)
	for d.screen.err == nil {
		arrival := d.printArrivals()
		var due <-chan time.Time
		if !d.judged {
			due = time.After(time.Until(d.truth.deadline()))
		}
		if d.once && d.wrong != nil {
			return d.wrong
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-d.lab.Prometheus.Exited():
			return fmt.Errorf("the lab's Prometheus ended:\n%s", d.lab.Prometheus.Log())
		case <-d.lab.Alertmanager.Exited():
			return fmt.Errorf("the lab's Alertmanager ended:\n%s", d.lab.Alertmanager.Log())
		case <-arrival:
		case <-fault:
			d.screen.fault(d.lab.Run)
		case <-status:
			status = time.After(d.untilNextStatus())
			if err := d.printStatus(ctx); err != nil {
				return err
			}
		case <-due:
			d.judged, status = true, nil // Leave the notification in view.
			if err := d.conclude(); d.once {
				return err
			}
		}
	}
	return d.screen.err
}

// printArrivals prints the notifications that are new, and returns what announces the next.
func (d *demo) printArrivals() <-chan struct{} {
	arrived, next := d.lab.Webhook.Since(d.printed)
	d.printed += len(arrived)
	for _, notification := range arrived {
		d.screen.notification(notification, notification.Received.Sub(d.truth.faultAt))
		reported, err := d.truth.judge(notification)
		for _, cause := range reported {
			d.screen.right("The fault was injected there: " + describe(cause) + ". The exporters saw only counters and settings.")
		}
		if err != nil {
			d.wrong = err
			d.screen.wrong(err)
		}
	}
	return next
}

func (d *demo) untilNextStatus() time.Duration {
	if time.Since(d.truth.faultAt) < time.Minute {
		return briskly
	}
	return seldom
}

func (d *demo) printStatus(ctx context.Context) (err error) {
	var now vitals
	for query, value := range map[string]*float64{
		`8 * sum(irate(roce_rdma_sent_bytes_total[30s]))`:                                 &now.bitsPerSecond,
		`count(count by (system, port) (irate(roce_pfc_frames_received_total[30s]) > 0))`: &now.pausedPorts,
		`sum(irate(roce_cnp_sent_total[30s]))`:                                            &now.cnpsPerSecond,
		`sum(irate(roce_queue_dropped_packets_total[90s]))`:                               &now.dropsPerSecond,
	} {
		if *value, err = d.lab.number(ctx, query); err != nil {
			return err
		}
	}
	d.screen.status(time.Since(d.truth.faultAt), now)
	return d.printNewAlerts(ctx)
}

// printNewAlerts shows what Prometheus is about to say, since some alerts wait for minutes.
func (d *demo) printNewAlerts(ctx context.Context) error {
	vector, err := d.lab.Prometheus.Query(ctx, alertsQuery, time.Time{})
	if err != nil {
		return err
	}
	var alerts []string
	for _, series := range vector {
		alerts = append(alerts, fmt.Sprintf("%s is %s", series.Metric["alertname"], series.Metric["alertstate"]))
	}
	slices.Sort(alerts)
	for _, alert := range alerts {
		if !slices.Contains(d.alerts, alert) {
			d.screen.aside(alert)
		}
	}
	d.alerts = alerts
	return nil
}

func (d *demo) conclude() error {
	missed := d.truth.missed()
	if missed != nil {
		d.screen.wrong(missed)
	} else if d.wrong == nil && d.lab.Run.Scenario.Healthy {
		d.screen.line("")
		d.screen.right("The scenario has run its course, and nobody was paged.")
	}
	if !d.once {
		d.screen.suggest(d.lab)
	}
	return missed
}
