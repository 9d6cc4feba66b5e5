package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"roce_exporter/internal/audit"
	"roce_exporter/internal/cli"
	"roce_exporter/internal/daemon"
	"roce_exporter/internal/fabric"
	"roce_exporter/nic"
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
	file, err := os.Open(d.from)
	if err != nil {
		return cli.BadInput(err)
	}
	defer file.Close()
	reading, err := d.replay(ctx, bufio.NewReader(file), c.Tables)
	if err != nil {
		return cli.BadInput(fmt.Errorf("%s: %w", d.from, err))
	}
	return cli.PrintMetrics(os.Stdout, daemon.Export(reading, c, *d.audit))
}

const gzipMagic = "\x1f\x8b"

// replay reads its input only once, since that may be a pipe.
func (d *dumpCommand) replay(ctx context.Context, in *bufio.Reader, tables *switches.Tables) (fabric.Reading, error) {
	if start, _ := in.Peek(len(gzipMagic)); string(start) == gzipMagic {
		snapshot, err := nic.ReadSnapshot(in)
		if err != nil {
			return fabric.Reading{}, err
		}
		return d.host.readOnce(ctx, snapshot)
	}
	reading, err := switches.Replay(in, tables)
	if errors.Is(err, switches.ErrNotRecording) {
		err = errors.New("not a snapshot, which is a tar.gz, nor a recording made by probe --record")
	}
	return reading, err
}
