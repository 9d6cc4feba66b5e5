package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/alecthomas/kingpin/v2"

	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/scorecard"
)

type scorecardFlags struct {
	rules, seeds, variant   string
	scenarios               []string
	seed                    uint64
	hasSeed, quick, verbose bool
	rounds, parallel        int
}

func scorecardCommand(ctx context.Context, app *kingpin.Application) {
	var f scorecardFlags
	var variants []string
	for _, variant := range scorecard.Variants() {
		variants = append(variants, string(variant))
	}
	cmd := app.Command("scorecard", "Score the rules and the diagnosis on simulated faults. Needs prometheus and promtool.")
	cmd.Flag("rules", "Folder of *.rules.yml files.").Default("deploy/prometheus").StringVar(&f.rules)
	cmd.Flag("seeds", "Set of seeds: tuning, to study misses, or reporting, for the published figures.").Default("tuning").EnumVar(&f.seeds, "tuning", "reporting")
	cmd.Flag("rounds", "Rounds to play. Each has four runs of every scenario.").Default("2").IntVar(&f.rounds)
	cmd.Flag("scenario", "Play only this scenario. Repeatable.").StringsVar(&f.scenarios)
	cmd.Flag("variant", "Play only this variant: observed, silent or frames-only.").EnumVar(&f.variant, variants...)
	cmd.Flag("seed", "Play only this seed. 0 is a scenario's fixed form.").IsSetByUser(&f.hasSeed).Uint64Var(&f.seed)
	cmd.Flag("quick", "Scrape every 15 s, and evaluate and diagnose less often, as the tests do.").BoolVar(&f.quick)
	cmd.Flag("verbose", "Print the truth, the alerts and the incidents of each run.").Short('v').BoolVar(&f.verbose)
	cmd.Flag("parallel", "Runs to play at once.").Default(strconv.Itoa(runtime.GOMAXPROCS(0))).IntVar(&f.parallel)
	cmd.Action(func(*kingpin.ParseContext) error { return f.run(ctx, os.Stdout, os.Stderr) })
}

func (f scorecardFlags) run(ctx context.Context, out, progress io.Writer) error {
	trials, err := f.trials()
	if err != nil {
		return err
	}
	rules, err := scorecard.LoadRules(f.rules)
	if err != nil {
		return err
	}
	fmt.Fprintf(progress, "Playing %d runs. Each miss is listed with the flags that repeat it.\n", len(trials))
	began := time.Now()
	var card scorecard.Card
	err = scorecard.PlayAll(ctx, trials, rules, f.parallel, func(o *scorecard.Outcome) {
		verdict := o.Judge()
		card.Add(o.Trial, verdict)
		if f.verbose {
			o.Describe(progress)
		}
		for _, miss := range verdict.Misses {
			fmt.Fprintf(progress, "MISS %v: %s\n", o.Trial, miss)
		}
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(progress, "Done in %v.\n\n", time.Since(began).Round(time.Second))
	card.Write(out)
	return nil
}

func (f scorecardFlags) trials() ([]scorecard.Trial, error) {
	if f.rounds < 1 {
		return nil, fmt.Errorf("--rounds is %d, and must be 1 or more", f.rounds)
	}
	var chosen []string
	for _, name := range f.scenarios {
		s, err := scenario.Lookup(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, s.Name)
	}

	// The whole plan is made first, so that choosing among its runs changes no seed.
	firstSeed := uint64(scorecard.TuningSeeds)
	if f.seeds == "reporting" {
		firstSeed = scorecard.ReportingSeeds
	}
	trials := scorecard.Plan(scenario.All(), firstSeed, f.rounds)
	if f.hasSeed {
		trials = nil
		for _, s := range scenario.All() {
			trials = append(trials, scorecard.Trial{Scenario: s, Seed: f.seed, Variant: cmp.Or(scorecard.Variant(f.variant), scorecard.Observed)})
		}
	}
	for i := range trials {
		trials[i].Quick = f.quick
	}
	return slices.DeleteFunc(trials, func(t scorecard.Trial) bool {
		return len(chosen) > 0 && !slices.Contains(chosen, t.Scenario.Name) || f.variant != "" && string(t.Variant) != f.variant
	}), nil
}
