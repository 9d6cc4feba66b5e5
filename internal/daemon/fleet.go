package daemon

import (
	"context"
	"log/slog"

	"roce_exporter/internal/config"
	"roce_exporter/internal/fabric"
	switches "roce_exporter/switch"
)

// Fleet reads a config's targets in the background.
type Fleet interface {
	// Apply touches only the targets that changed. On error nothing changes.
	Apply(*config.Config) error
	// Names are sorted.
	Names() []string
	// Read never waits for the target.
	Read(name string) (fabric.Reading, bool)
	WaitSynced(context.Context) error
	Close()
}

// Switches returns the fleet of a config's switches.
func Switches(logger *slog.Logger) Fleet {
	return switchFleet{switches.New(switches.Options{Logger: logger}), logger}
}

type switchFleet struct {
	*switches.Fleet
	logger *slog.Logger
}

func (f switchFleet) Apply(c *config.Config) error {
	if len(c.ESXi) > 0 {
		f.logger.Warn("Targets with `os: esxi` are left to roce_exporter_esxi, which takes the same file", "targets", len(c.ESXi))
	}
	// A host with profiles alone has no use for the switches' tables.
	if len(c.Switches) == 0 && len(f.Names()) == 0 {
		return nil
	}
	return f.Fleet.Apply(c.Switches, c.Tables)
}
