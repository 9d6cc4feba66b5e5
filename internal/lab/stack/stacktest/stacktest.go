// Package stacktest starts the servers of package stack for the length of a test.
package stacktest

import (
	"context"
	"testing"
	"time"

	"roce_exporter/internal/lab/stack"
	"roce_exporter/internal/testenv"
)

// patience is far more than a start takes, even on a busy machine.
const patience = 2 * time.Minute

// Prometheus starts Prometheus. Options.Dir defaults to a temporary folder.
func Prometheus(tb testing.TB, options stack.Options) *stack.Prometheus {
	tb.Helper()
	return start(tb, stack.PrometheusProgram(), options, stack.StartPrometheus)
}

// Alertmanager starts Alertmanager. Options.Dir defaults to a temporary folder.
func Alertmanager(tb testing.TB, options stack.Options) *stack.Server {
	tb.Helper()
	return start(tb, stack.AlertmanagerProgram(), options, stack.StartAlertmanager)
}

// Webhook starts a webhook.
func Webhook(tb testing.TB) *stack.Webhook {
	webhook := stack.StartWebhook()
	tb.Cleanup(webhook.Close)
	return webhook
}

type server interface {
	Stop()
	Log() string
}

func start[S server](tb testing.TB, program stack.Program, options stack.Options, run func(context.Context, stack.Options) (S, error)) S {
	tb.Helper()
	testenv.Program(tb, program...)
	if options.Dir == "" {
		options.Dir = tb.TempDir()
	}
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	started, err := run(ctx, options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("the end of %s's log:\n%s", program[0], started.Log())
		}
		started.Stop()
	})
	return started
}
