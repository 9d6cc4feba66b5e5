// Package cli is the command line that the exporter's binaries share.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/version"

	"roce_exporter/internal/config"
	"roce_exporter/internal/text"
)

// App is a program with subcommands. Its fields are set by the time that one of them runs.
type App struct {
	*kingpin.Application
	ConfigFile string
	// SystemFlag is --system.name, or empty.
	SystemFlag string
	Logger     *slog.Logger
	// Validate, if set, is what --config.check asks of a config beyond what loading it does.
	Validate func(*config.Config) error

	logs     logFlags
	commands map[string]func(context.Context) error
}

// New returns a program with the flags that every subcommand takes.
func New(name, help string) *App {
	a := &App{Application: kingpin.New(name, help), commands: map[string]func(context.Context) error{}}
	a.UsageWriter(os.Stdout).UsageTemplate(usage).Version(version.Print(name))
	a.HelpFlag.Short('h')
	a.Flag("config.file", "YAML file with profiles, targets and cabling.").PlaceHolder("FILE").StringVar(&a.ConfigFile)
	a.Flag("system.name", "This host's `system` label. Default: the host name.").PlaceHolder("NAME").StringVar(&a.SystemFlag)
	a.logs.add(a.Application)
	return a
}

// Add declares a subcommand. Its context ends at SIGINT or SIGTERM.
func (a *App) Add(name, help string, run func(context.Context) error) *kingpin.CmdClause {
	a.commands[name] = run
	return a.Command(name, help)
}

// Run runs the subcommand that args name, and returns the exit code.
func (a *App) Run(args []string) int {
	command, err := a.Parse(args)
	if err != nil {
		return a.report(BadInput(fmt.Errorf("%w (try --help)", err)))
	}
	a.Logger = a.logs.logger(os.Stderr)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	return a.report(a.commands[command](ctx))
}

func (a *App) report(err error) int {
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[Exit](err)
	if !ok {
		exit = Exit{Code: 1, Err: err}
	}
	if exit.Err != nil {
		for line := range strings.SplitSeq(a.Name+": "+err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, text.Printable(line))
		}
	}
	return exit.Code
}

// Exit is an error that chooses the exit code. With no Err, nothing is printed.
type Exit struct {
	Code int
	Err  error
}

func (e Exit) Error() string {
	return cmp.Or(e.Err, fmt.Errorf("exit code %d", e.Code)).Error()
}

func (e Exit) Unwrap() error { return e.Err }

// BadInput marks an error of the command line or of a file that it names, for exit code 2.
func BadInput(err error) error {
	if err == nil {
		return nil
	}
	return Exit{Code: 2, Err: err}
}

// LoadConfig reads --config.file and logs its notices. With no file the config is empty.
func (a *App) LoadConfig() (*config.Config, error) {
	c, err := config.Load(a.ConfigFile)
	if err != nil {
		return nil, BadInput(err)
	}
	for _, notice := range c.Notices {
		a.Logger.Warn(notice)
	}
	return c, nil
}

// System returns this host's `system` label.
func (a *App) System() (string, error) {
	if a.SystemFlag != "" {
		return text.Printable(a.SystemFlag), nil
	}
	return os.Hostname()
}

// usage shows the flags of the default command too, since that is what the bare program takes.
const usage = `{{define "flags"}}{{.|FlagsToTwoColumns|FormatTwoColumns}}{{end -}}
{{with .Context.SelectedCommand -}}
Usage: {{$.App.Name}} {{.Name}} [flags]{{range .Args}} {{if .Required}}{{.Name}}{{else}}[{{.Name}}]{{end}}{{end}}

{{.Help|Wrap 0}}
{{if .Args}}Arguments:
{{.Args|ArgsToTwoColumns|FormatTwoColumns}}
{{end}}{{if .Flags}}Flags:
{{template "flags" .Flags}}
{{end}}{{else -}}
Usage: {{.App.Name}} [COMMAND] [flags]

{{.App.Help|Wrap 0}}
Commands:
{{range .App.Commands}}{{if ne .Name "help"}}  {{printf "%-9s" .Name}} {{.Help}}
{{end}}{{end}}
{{range .App.Commands}}{{if .Default}}Flags of {{.Name}}, which is the default:
{{template "flags" .Flags}}
{{end}}{{end}}{{end -}}
Flags of every command:
{{template "flags" .App.Flags}}`
