package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kingpin/v2"
	"golang.org/x/term"

	"roce_exporter/internal/lab/live"
	"roce_exporter/internal/lab/scenario"
)

func demoCommand(ctx context.Context, app *kingpin.Application) {
	options := live.DemoOptions{
		Output: os.Stdout,
		Log:    os.Stderr,
		Color:  term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "",
	}

	cmd := app.Command("demo", "Play a scenario live, through the exporter, Prometheus and Alertmanager, and print the page.")
	name := cmd.Flag("scenario", "What to play. `roce_lab scenarios` lists them.").Default("storm").String()
	cmd.Flag("healthy", "How long the fabric is healthy before the fault.").Default("20s").DurationVar(&options.Healthy)
	cmd.Flag("diagnosis", "Diagnose continuously. With --no-diagnosis the alert rules work alone.").Default("true").BoolVar(&options.Diagnose)
	cmd.Flag("once", "Exit once the run is judged: with 1 if a fault went unreported or a healthy fabric paged.").BoolVar(&options.Once)
	cmd.Action(func(*kingpin.ParseContext) (err error) {
		if options.Scenario, err = scenario.Lookup(*name); err != nil {
			return err
		}
		if options.Healthy <= 0 {
			return fmt.Errorf("--healthy must be above 0, not %s", options.Healthy)
		}
		// A closed pipe must end the demo through its clean-up, not by a signal.
		signal.Ignore(syscall.SIGPIPE)
		if err = live.Demo(ctx, options); errors.Is(err, exec.ErrNotFound) {
			return fmt.Errorf("%w (`make demo` fetches it)", err)
		}
		return err
	})
}
