package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"roce_exporter/internal/daemon"
)

// Equip gives a daemon's options what is particular to one binary: its host, fleet and history.
// The function that it returns, if not nil, is called when the daemon has ended.
type Equip func(*daemon.Options) (release func(), err error)

type serveCommand struct {
	app                       *App
	equip                     Equip
	web                       *web.FlagConfig
	options                   daemon.Options
	checkOnly, withoutRuntime bool
}

// AddServe declares the default command, and returns it for more flags.
func (a *App) AddServe(defaultAddress string, equip Equip) *kingpin.CmdClause {
	s := &serveCommand{app: a, equip: equip}
	command := a.Add("serve", "Serve /metrics and the fabric page.", s.run).Default()
	s.web = kingpinflag.AddFlags(command, defaultAddress)
	command.Flag("web.enable-lifecycle", "Let a POST to /-/reload reload the config, as SIGHUP does.").BoolVar(&s.options.ReloadRoute)
	command.Flag("web.disable-exporter-metrics", "Leave out the go_* and process_* metrics.").BoolVar(&s.withoutRuntime)
	command.Flag("config.check", "Check the config and web config files, and exit.").BoolVar(&s.checkOnly)
	command.Flag("shard", "Read only this part of the targets. Three instances take 0/3, 1/3 and 2/3.").PlaceHolder("INDEX/COUNT").SetValue(&s.options.Shard)
	return command
}

func (s *serveCommand) run(ctx context.Context) error {
	if err := web.Validate(*s.web.WebConfigFile); err != nil {
		return BadInput(fmt.Errorf("%s: %w", *s.web.WebConfigFile, err))
	}
	if s.checkOnly {
		return s.check()
	}
	// Before the start, since an unhandled SIGHUP would end the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	s.options.RuntimeMetrics, s.options.Size = !s.withoutRuntime, sizeRuntime
	d, stop, err := s.app.Start(s.options, s.equip)
	if err != nil {
		return err
	}
	defer stop()
	s.app.Logger.Info("Starting "+s.app.Name, "version", version.Version, "revision", version.GetRevision())
	return s.listen(ctx, d, hangups)
}

func (s *serveCommand) check() error {
	c, err := s.app.LoadConfig()
	if err != nil {
		return err
	}
	if s.app.Validate != nil {
		if err := s.app.Validate(c); err != nil {
			return BadInput(fmt.Errorf("%s: %w", s.app.ConfigFile, err))
		}
	}
	fmt.Printf("The config is valid. Profiles: %d. Switches: %d. ESXi hosts: %d.\n", len(c.Profiles), len(c.Switches), len(c.ESXi))
	return nil
}

func (s *serveCommand) listen(ctx context.Context, d *daemon.Daemon, hangups <-chan os.Signal) error {
	server := &http.Server{
		Handler: d.Handler(), ErrorLog: slog.NewLogLogger(s.app.Logger.Handler(), slog.LevelDebug),
		// A scraper that stalls or vanishes holds its page's memory no longer than this.
		ReadTimeout: 30 * time.Second, WriteTimeout: 90 * time.Second, IdleTimeout: 5 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.ListenAndServe(server, s.web, s.app.Logger) }()
	for {
		select {
		case err := <-failed:
			return err
		case <-hangups:
			_ = d.Reload() // It logs its error, and a metric shows it.
		case <-ctx.Done():
			s.app.Logger.Info("Stopping")
			lastScrapes, cancel := context.WithTimeout(context.Background(), 4*time.Second)
			defer cancel()
			_ = server.Shutdown(lastScrapes) // Close cuts off those that outlast it.
			return server.Close()
		}
	}
}

// Start completes the options from the common flags and from equip, and starts a daemon.
func (a *App) Start(options daemon.Options, equip Equip) (d *daemon.Daemon, stop func(), err error) {
	if options.System, err = a.System(); err != nil {
		return nil, nil, err
	}
	options.Logger = a.Logger
	if a.ConfigFile != "" {
		options.Load = a.LoadConfig
	}
	release, err := equip(&options)
	if err != nil {
		return nil, nil, err
	}
	if release == nil {
		release = func() {}
	}
	if d, err = daemon.New(options); err != nil {
		release()
		return nil, nil, err
	}
	return d, func() { d.Close(); release() }, nil
}
