package cli

import (
	"io"
	"log/slog"

	"github.com/alecthomas/kingpin/v2"
	"github.com/go-kit/log"
	sloggokit "github.com/tjhop/slog-gokit"
)

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

type logFlags struct{ level, format string }

func (f *logFlags) add(app *kingpin.Application) {
	app.Flag("log.level", "debug, info, warn or error.").Default("info").EnumVar(&f.level, "debug", "info", "warn", "error")
	app.Flag("log.format", "logfmt or json.").Default("logfmt").EnumVar(&f.format, "logfmt", "json")
}

func (f *logFlags) logger(w io.Writer) *slog.Logger {
	format := log.NewLogfmtLogger
	if f.format == "json" {
		format = log.NewJSONLogger
	}
	return slog.New(sloggokit.NewGoKitHandler(format(log.NewSyncWriter(w)), logLevels[f.level]))
}
