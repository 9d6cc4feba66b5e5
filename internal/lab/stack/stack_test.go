package stack_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"roce_exporter/internal/lab/stack"
	"roce_exporter/internal/lab/stack/stacktest"
	"roce_exporter/internal/testenv"
)

func TestPrometheusAnswersOnlyWhileItRuns(t *testing.T) {
	t.Parallel()
	prometheus := stacktest.Prometheus(t, stack.Options{Flags: []string{stack.RemoteWriteReceiver, stack.LongRetention}})
	prometheus.Stop()
	if _, err := prometheus.Query(t.Context(), "vector(7)", time.Time{}); err == nil {
		t.Fatal("a stopped Prometheus answered")
	}
	if err := prometheus.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	got, err := prometheus.Query(t.Context(), "vector(7)", time.Time{})
	if err != nil || len(got) != 1 || got[0].Value != 7 {
		t.Errorf("after a restart: %v, %v", got, err)
	}
}

func TestFailedStartQuotesTheLog(t *testing.T) {
	t.Parallel()
	testenv.Program(t, stack.PrometheusProgram()...)
	_, err := stack.StartPrometheus(t.Context(), stack.Options{Dir: t.TempDir(), Config: "no_such_key: 1"})
	if err == nil || !strings.Contains(err.Error(), "no_such_key") {
		t.Errorf("got %v, want the key named", err)
	}
}

func TestAlertReachesWebhook(t *testing.T) {
	t.Parallel()
	webhook := stacktest.Webhook(t)
	alertmanager := stacktest.Alertmanager(t, stack.Options{Config: fmt.Sprintf(
		"route: {receiver: pager, group_wait: 0s}\nreceivers: [{name: pager, webhook_configs: [{url: '%s/pages'}]}]", webhook.URL())})
	response, err := http.Post(alertmanager.URL()+"/api/v2/alerts", "application/json",
		strings.NewReader(`[{"labels": {"alertname": "Test", "severity": "page"}}]`))
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	page, err := webhook.Wait(ctx, stack.Notification.IsPage)
	if err != nil || page.Path != "/pages" || page.CommonLabels["alertname"] != "Test" {
		t.Errorf("got %+v, %v", page, err)
	}
}
