package backfill_test

import (
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"roce_exporter/internal/lab/backfill"
	"roce_exporter/internal/lab/backfill/backfilltest"
	"roce_exporter/internal/lab/scenario"
)

func TestPrometheusHoldsTheRun(t *testing.T) {
	t.Parallel()
	prometheus, run := backfilltest.Scenario(t, "counter-reset")
	const host = `{system="host05"}`
	for _, tc := range []struct {
		name, query string
		after       time.Duration
		want        float64
	}{
		{"every system", `count(roce_system_info)`, -time.Second, 22},
		{"the audit has run", `count(roce_port_profile_info` + host + `)`, -time.Second, 1},
		{"empty labels are left out", `count(roce_rdma_port_info{bond=""})`, -time.Second, 16},
		{"a scrape every 5 s", `count_over_time(roce_port_up` + host + `[59s])`, -time.Second, 12},
		{"a failed scrape", `up{instance="host05"}`, 6 * time.Second, 0},
		{"its series go stale at once", `count(` + host + `) or vector(0)`, 6 * time.Second, 0},
		{"and come back", `resets(roce_port_sent_bytes_total` + host + `[2m])`, time.Minute, 1},
		{"up to the end", `time() - max(timestamp(roce_system_info))`, run.End.Sub(run.FaultAt), 0},
	} {
		got, err := prometheus.Query(t.Context(), tc.query, run.FaultAt.Add(tc.after))
		if err != nil || len(got) != 1 || math.Abs(float64(got[0].Value)-tc.want) > 1e-3 {
			t.Errorf("%s: %s = %v, %v; want %v", tc.name, tc.query, got, err, tc.want)
		}
	}
}

func TestRefusalIsQuoted(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "out of bounds", http.StatusBadRequest)
	}))
	defer server.Close()
	s, err := scenario.Lookup("storm")
	if err != nil {
		t.Fatal(err)
	}
	err = backfill.Record(s.Fixed(scenario.Options{}), time.Minute).Write(t.Context(), server.URL)
	if err == nil || !strings.Contains(err.Error(), "400 Bad Request: out of bounds") {
		t.Errorf("got %v, want Prometheus's reason", err)
	}
}
