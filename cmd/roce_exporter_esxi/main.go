// Command roce_exporter_esxi monitors the RDMA NICs of VMware ESXi hosts. It is a binary of its own,
// so that Linux hosts do not pay for the vSphere client in memory.
package main

import (
	"context"
	"errors"
	"os"

	"roce_exporter/internal/cli"
	"roce_exporter/internal/config"
	"roce_exporter/internal/daemon"
	"roce_exporter/internal/esxi"
)

func main() {
	app := cli.New("roce_exporter_esxi", "Monitors the RDMA NICs of VMware ESXi hosts for Prometheus: the config's targets with `os: esxi`.")
	app.Validate = func(c *config.Config) error { return esxi.Validate(c.ESXi) }
	app.AddServe(":14792", equip)
	var dump cli.Dump
	dump.Declare(app, func(ctx context.Context) error { return dump.Scrape(ctx, equip) })
	addCheck(app)
	os.Exit(app.Run(os.Args[1:]))
}

var errNoConfig = cli.BadInput(errors.New("give --config.file, with a target that has `os: esxi`"))

func equip(options *daemon.Options) (release func(), err error) {
	if options.Load == nil {
		return nil, errNoConfig
	}
	options.Fleet = fleet{esxi.New(options.Logger)}
	return nil, nil
}

// fleet is the config's ESXi hosts, as the daemon wants them.
type fleet struct{ *esxi.Fleet }

func (f fleet) Apply(c *config.Config) error { return cli.BadInput(f.Fleet.Apply(c.ESXi)) }
