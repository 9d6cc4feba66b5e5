package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/alecthomas/kingpin/v2"

	"roce_exporter/internal/lab/scenario"
)

func scenariosCommand(_ context.Context, app *kingpin.Application) {
	app.Command("scenarios", "List what the demo can play.").Action(func(*kingpin.ParseContext) error {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "SCENARIO\tKIND\tWHAT HAPPENS")
		for _, s := range scenario.All() {
			kind := "fault"
			if s.Healthy {
				kind = "healthy"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", s.Name, kind, s.Description)
		}
		return table.Flush()
	})
}
