// Rules measures what the shipped rules cost in real Prometheus, on a simulated fabric.
// docs/sizing.md has the method and the figures.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/alecthomas/kingpin/v2"
)

type options struct {
	hosts, rounds int
	rules         string
	verbose       bool
	// dir is for Prometheus's data.
	dir string
}

func (o options) pods() int { return (o.hosts + hostsPerPod - 1) / hostsPerPod }

func main() {
	var o options
	kingpin.Flag("hosts", "Hosts of 8 NICs, rounded up to a multiple of 32.").Default("1000").IntVar(&o.hosts)
	kingpin.Flag("rounds", "Evaluations to take the least of.").Default("3").IntVar(&o.rounds)
	kingpin.Flag("rules", "Folder of *.rules.yml files.").Default("deploy/prometheus").ExistingDirVar(&o.rules)
	kingpin.Flag("verbose", "Give the cost of each rule.").Short('v').BoolVar(&o.verbose)
	kingpin.Parse()
	if err := run(os.Stdout, o); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, o options) error {
	if o.hosts < 1 || o.rounds < 1 {
		return fmt.Errorf("--hosts is %d and --rounds %d: both must be 1 or more", o.hosts, o.rounds)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	files, err := filepath.Glob(filepath.Join(o.rules, "*.rules.yml"))
	if err != nil || len(files) == 0 {
		return fmt.Errorf("%s holds no *.rules.yml file", o.rules)
	}
	groups, err := loadGroups(files)
	if err != nil {
		return err
	}
	if o.dir, err = os.MkdirTemp("", "roce-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(o.dir)
	return replay(ctx, out, o, groups)
}
