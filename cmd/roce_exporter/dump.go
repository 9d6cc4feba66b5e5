package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"roce_exporter/internal/audit"
	"roce_exporter/internal/cli"
	"roce_exporter/internal/daemon"
	"roce_exporter/internal/fabric"
	switches "roce_exporter/switch"
)

type dumpCommand struct {
	cli.Dump
	app   *cli.App
	host  *hostFlags
	audit *audit.Options
	from  string
}

func addDump(app *cli.App, host *hostFlags) {
	d := &dumpCommand{app: app, host: host}
	command := d.Declare(app, d.run)
	command.Flag("from", "Print a host's snapshot or a switch's recording, and read no device.").PlaceHolder("FILE").StringVar(&d.from)
	d.audit = addAuditFlags(command)
}

func (d *dumpCommand) run(ctx context.Context) error {
	if d.from == "" {
		return d.Scrape(ctx, func(options *daemon.Options) (func(), error) { return d.host.equip(options, *d.audit) })
	}
	c, err := d.app.LoadConfig()
	if err != nil {
		return err
	}
	reading, err := replay(d.from, c.Tables)
	if errors.Is(err, switches.ErrNotRecording) {
		reading, err = d.host.readOnce(ctx, d.from)
	}
	if err != nil {
		return cli.BadInput(err)
	}
	return cli.PrintMetrics(os.Stdout, daemon.Export(reading, c, *d.audit))
}

func replay(path string, tables *switches.Tables) (fabric.Reading, error) {
	file, err := os.Open(path)
	if err != nil {
		return fabric.Reading{}, err
	}
	defer file.Close()
	reading, err := switches.Replay(file, tables)
	if err != nil {
		return reading, fmt.Errorf("%s: %w", path, err)
	}
	return reading, nil
}
