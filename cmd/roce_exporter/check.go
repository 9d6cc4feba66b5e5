package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"roce_exporter/internal/check"
	"roce_exporter/internal/cli"
)

type checkCommand struct {
	app             *cli.App
	host            *hostFlags
	from, output    string
	strict, verbose bool
}

func addCheck(app *cli.App, host *hostFlags) {
	c := &checkCommand{app: app, host: host}
	command := app.Add("check", "Audit this host's settings. Exits 1 if one is wrong, and 3 if it cannot tell.", c.run)
	command.Flag("from", "Audit this snapshot in place of the host.").PlaceHolder("FILE").StringVar(&c.from)
	command.Flag("output", "text or json.").Default("text").EnumVar(&c.output, "text", "json")
	command.Flag("strict", "Fail on an unknown setting, or a link that is down, too.").BoolVar(&c.strict)
	command.Flag("verbose", "List every check of every port.").BoolVar(&c.verbose)
}

func (c *checkCommand) run(ctx context.Context) error {
	config, err := c.app.LoadConfig()
	if err != nil {
		return err
	}
	reading, err := c.host.readOnce(ctx, c.from)
	if err != nil {
		return err
	}
	report := check.New(reading, config.Profiles)
	// A failure's usual exit code would say that a setting is wrong.
	if err := c.print(os.Stdout, report); err != nil {
		return cli.Exit{Code: check.ExitNotJudged, Err: err}
	}
	return cli.Exit{Code: report.ExitCode(c.strict)}
}

func (c *checkCommand) print(out io.Writer, report check.Report) (err error) {
	switch {
	case c.output == "json":
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false) // fixes hold > and &
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	case c.verbose:
		_, err = fmt.Fprint(out, report.Details())
	default:
		_, err = fmt.Fprint(out, report.Summary())
	}
	return err
}
