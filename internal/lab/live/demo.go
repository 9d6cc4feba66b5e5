package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/stack"
)

// DemoOptions says what to play, and how to tell of it.
type DemoOptions struct {
	Options
	// Once ends the demo at the first page or, if none comes, at the scenario's end.
	Once   bool
	Output io.Writer
	Color  bool
}

const (
	trafficQuery = `8 * sum(irate(roce_rdma_sent_bytes_total[30s]))`
	pausedQuery  = `count(count by (system, port) (irate(roce_pfc_frames_received_total[30s]) > 0))`

	// The fabric's state is shown briskly for the first minute of a fault, and seldom after that.
	briskly, seldom = 5 * time.Second, 30 * time.Second
)

// Demo plays a scenario and prints each notification as it arrives, until the context ends. It
// leaves nothing behind.
func Demo(ctx context.Context, options DemoOptions) error {
	screen := &screen{out: options.Output, color: options.Color}
	err := runDemo(ctx, options, screen)
	if ctx.Err() != nil {
		screen.line("\nStopped. Nothing is left running.")
		return nil
	}
	return err
}

func runDemo(ctx context.Context, options DemoOptions, screen *screen) error {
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
	screen.heading()
	d := &demo{lab: lab, screen: screen, once: options.Once, faultAt: faultAt}
	return d.narrate(ctx)
}

type demo struct {
	lab     *Lab
	screen  *screen
	once    bool
	faultAt time.Time

	printed int
	paged   bool
}

func (d *demo) narrate(ctx context.Context) error {
	run := d.lab.Run
	fault := time.After(time.Until(d.faultAt))
	end := time.After(time.Until(d.faultAt) + run.End.Sub(run.FaultAt))
	// The first rates need two scrapes of the moving fabric.
	status := time.After(2*briskly + briskly/10)
	for d.screen.err == nil {
		arrival := d.printArrivals()
		if d.paged && d.once {
			return nil
		}
		if d.paged {
			status, end = nil, nil // Leave the page in view.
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
			d.screen.fault(run)
		case <-status:
			status = time.After(d.untilNextStatus())
			if err := d.printStatus(ctx); err != nil {
				return err
			}
		case <-end:
			status = nil
			if err := d.conclude(); err != nil || d.once {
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
		d.screen.notification(notification, notification.Received.Sub(d.faultAt))
	}
	if !d.paged && slices.ContainsFunc(arrived, stack.Notification.IsPage) {
		d.paged = true
		if !d.once {
			d.screen.line("The fault goes on, and any further notification will show here. Ctrl-C stops the demo.")
		}
	}
	return next
}

func (d *demo) untilNextStatus() time.Duration {
	if time.Since(d.faultAt) < time.Minute {
		return briskly
	}
	return seldom
}

func (d *demo) printStatus(ctx context.Context) error {
	traffic, err := d.lab.number(ctx, trafficQuery)
	if err != nil {
		return err
	}
	paused, err := d.lab.number(ctx, pausedQuery)
	if err != nil {
		return err
	}
	d.screen.status(time.Since(d.faultAt), traffic, int(paused))
	return nil
}

// conclude judges a scenario that has run its course without a page.
func (d *demo) conclude() error {
	if slices.ContainsFunc(d.lab.Run.Causes, func(c scenario.Cause) bool { return c.Urgent }) {
		return errors.New("the fault should have paged by now, and has not")
	}
	d.screen.line("\nThe scenario has run its course. Nobody was paged, and it called for no page.")
	return nil
}
