package nxapi

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"roce_exporter/internal/fabric"
	"roce_exporter/internal/testenv"
	"roce_exporter/switch/internal/link"
)

// The places of the commands in Commands.
const (
	pfc = iota
	watchdog
	buffers
	flows
)

type series map[string]float64

func seriesOf(tb testing.TB, samples []fabric.Sample) series {
	tb.Helper()
	all := series{}
	for _, sample := range samples {
		name := strings.TrimPrefix(sample.Signal.Name, "roce_") + "{" + strings.Join(sample.Labels, ",") + "}"
		if _, twice := all[name]; twice || len(sample.Labels) != len(sample.Signal.Labels) {
			tb.Errorf("%s is there twice, or has the wrong number of labels", name)
		}
		all[name] = sample.Value
	}
	return all
}

func parser() Parser { return Parser{TopFlows: 2, MaxSeries: 100, Scrubber: link.NewScrubber()} }

func withBody(body string) string {
	return `{"jsonrpc": "2.0", "id": 1, "result": {"body": ` + body + `}}`
}

func withText(text string) string {
	quoted, _ := json.Marshal(text)
	return `[{"jsonrpc": "2.0", "id": 1, "result": {"msg": ` + string(quoted) + `}}]`
}

func rows(table, content string) string {
	return fmt.Sprintf(`"TABLE_%s": {"ROW_%[1]s": %s}`, table, content)
}

func flow(source, rate string) string {
	return fmt.Sprintf(`{"src_addr": %q, "dst_addr": "192.0.2.9", "src_port": 1024, "dst_port": "4791", "proto": 17, "rate": %q}`, source, rate)
}

type parseCase struct {
	command int
	reply   string
	want    series
	reason  link.Reason
}

// syntheticReplies follow the field names of Cisco's command reference.
func syntheticReplies() map[string]parseCase {
	noFlows := series{"etrap_flows{}": 0, "etrap_rate_bytes_per_second{}": 0}
	return map[string]parseCase{
		"PFC, in modules": {pfc, withBody(`{` + rows("module", `[{`+rows("pfc_interface", `[
			{"if_name_str": "Eth1/1/4", "oper": "On (8)", "rx_ppp_cos_3": "18446744073709551615", "tx_ppp_cos_4": 7},
			{"if_name_str": "port-channel5", "oper": "On"}]`)+`}, {`+rows("pfc_interface", `{"if_name_str": "Ethernet2/1", "oper": "Off"}`)+`}]`) + `}`),
			series{
				"pfc_operational{Ethernet1/1/4}": 1, "pfc_operational{Ethernet2/1}": 0,
				"pfc_frames_received_total{Ethernet1/1/4,3}": math.MaxUint64, "pfc_frames_sent_total{Ethernet1/1/4,4}": 7,
			}, ""},
		"one bad value": {pfc, withBody(`{` + rows("pfc_interface", `{"if_name_str": "Eth1/1", "oper": "On", "rx_ppp_cos_3": -1}`) + `}`),
			series{"pfc_operational{Ethernet1/1}": 1}, link.BadReply},
		"watchdog, with remarks and split entries": {watchdog, withBody(`{` + rows("queuing_interface", `{"if_name_str": "Ethernet1/1 Interface PFC watchdog: [Enabled]", `+
			rows("qosgrp_stats", `[{"eq-qosgrp": "QOS GROUP 3", "eq-qosgrp-state": "[Shutdown]", `+
				rows("qosgrp_stats_entry", `[{"q-shutdown": "2"}, {"q-restored": 1}, {"q-pkt-dropped": 9}, {"q-aggr-pkt-dropped": 40}]`)+
				`}, {"eq-qosgrp": 4, "eq-qosgrp-state": "Active"}, {"eq-qosgrp": "CONTROL", "eq-qosgrp-state": "Active"}]`)+`}`) + `}`),
			series{
				"pfc_watchdog_stormed{Ethernet1/1,3}": 1, "pfc_watchdog_stormed{Ethernet1/1,4}": 0, "pfc_watchdog_events_total{Ethernet1/1,3}": 2,
				"pfc_watchdog_restores_total{Ethernet1/1,3}": 1, "pfc_watchdog_dropped_packets_total{Ethernet1/1,3}": 40,
			}, ""},
		"an unknown state is not healthy": {watchdog, withBody(`{"if_name_str": "Eth1/1", "eq-qosgrp": 3, "eq-qosgrp-state": "Wait-to-shutdown"}`), series{}, link.BadReply},
		"buffers": {buffers, withBody(`{` + rows("module", `{"module_number": 1, `+rows("instance",
			`{"instance": 0, "switch_cell_count_drop_pg": 12, "switch_cell_count_no_drop_pg": "N/A", "max_cell_usage_no_drop_pg": "90"}`)+`}`) + `}`),
			series{"switch_buffer_used_cells{1,0,drop}": 12, "switch_buffer_peak_cells{1,0,no_drop}": 90}, ""},
		"the fastest flows, one on two slices": {flows, withBody(`{` + rows(flowTable, "["+strings.Join([]string{
			flow("192.0.2.1", "8 Kb"), flow("2001:DB8::1", "1.6 Gb"), flow("192.0.2.3", "8.000 Mb"), flow("192.0.2.3", "8 Mbps"),
		}, ",")+"]") + `}`),
			series{
				"etrap_flows{}": 3, "etrap_rate_bytes_per_second{}": 202001000,
				"etrap_flow_rate_bytes_per_second{2001:db8::1,192.0.2.9,1024,4791,17}": 2e8,
				"etrap_flow_rate_bytes_per_second{192.0.2.3,192.0.2.9,1024,4791,17}":   2e6,
			}, ""},
		"flows as text": {flows, withText("Elephant Flows\r\n===\r\n 0:1  5:2 192.0.2.1  192.0.2.9  1024:4791 17   8.000 Mb\r\n"),
			series{"etrap_flows{}": 1, "etrap_rate_bytes_per_second{}": 1e6, "etrap_flow_rate_bytes_per_second{192.0.2.1,192.0.2.9,1024,4791,17}": 1e6}, ""},
		"no output":              {flows, `{"jsonrpc": "2.0", "result": null}`, noFlows, ""},
		"only a heading":         {flows, withText("Elephant Flows\n"), noFlows, ""},
		"a rate without unit":    {flows, withBody(`{` + rows(flowTable, flow("192.0.2.1", "264.3")) + `}`), series{}, link.BadReply},
		"an address that is not": {flows, withBody(`{` + rows(flowTable, flow("<script>", "8 Mb")) + `}`), series{}, link.BadReply},
		"a broken line":          {flows, withText("Elephant Flows\n 0:0 0:2 192.0.2.1\n"), series{}, link.BadReply},
		"other text":             {flows, withText("Not supported on this platform"), series{}, link.BadReply},
		"other fields":           {flows, withBody(`{"hostname": "leaf1"}`), series{}, link.BadReply},
		"other JSON":             {flows, `{}`, series{}, link.BadReply},
		"refused":                {flows, `{"jsonrpc": "2.0", "error": {"message": "Invalid params"}}`, series{}, link.Rejected},
		"too deep":               {pfc, withBody(strings.Repeat(`{"TABLE_a": {"ROW_a": `, 20) + "{}" + strings.Repeat("}}", 20)), series{}, link.BadReply},
		"too many": {flows, withText("Elephant Flows\n" + func() (lines string) {
			for port := range 101 {
				lines += fmt.Sprintf("0:0 0:2 192.0.2.1 192.0.2.9 %d:4791 17 8 Mb\n", port)
			}
			return lines
		}()), series{}, link.OverLimit},
	}
}

func TestParse(t *testing.T) {
	for name, test := range syntheticReplies() {
		t.Run(name, func(t *testing.T) {
			samples, err := parser().Parse(Commands()[test.command], []byte(test.reply))
			if link.ReasonOf(err) != test.reason {
				t.Errorf("err = %v (%s), want reason %q", err, link.ReasonOf(err), test.reason)
			}
			if diff := cmp.Diff(test.want, seriesOf(t, samples)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestParseCaptures(t *testing.T) {
	asIs := func(reply string) string { return reply }
	for file, test := range map[string]struct {
		command int
		wrap    func(string) string
		count   int
		some    series
		reason  link.Reason
	}{
		"paper-cli-show-hardware-flow-etrap.txt": {flows, withText, 4, series{
			"etrap_flows{}": 4, "etrap_rate_bytes_per_second{}": 1342.72e6 / 8,
			"etrap_flow_rate_bytes_per_second{17.1.1.9,10.108.1.9,1024,4791,17}": 518.56e6 / 8,
		}, ""},
		"fixture-nxapi-show-interface-pfc-detail.json": {pfc, withBody, 5 * 17, series{
			"pfc_frames_received_total{Ethernet1/2,3}": 12, "pfc_frames_sent_total{Ethernet1/2,3}": 7, "pfc_operational{Ethernet1/2}": 1,
		}, ""},
		"nxapi-jsonrpc-null-result.json":  {flows, asIs, 2, nil, ""},
		"nxapi-jsonrpc-error.json":        {flows, asIs, 0, nil, link.Rejected},
		"nxapi-jsonrpc-cli-ascii.json":    {flows, asIs, 0, nil, link.BadReply},
		"nxapi-jsonrpc-two-commands.json": {flows, asIs, 0, nil, link.BadReply},
	} {
		t.Run(file, func(t *testing.T) {
			content, err := os.ReadFile(testenv.Capture(t, "switch/nxos/"+file))
			if err != nil {
				t.Fatal(err)
			}
			samples, err := parser().Parse(Commands()[test.command], []byte(test.wrap(string(content))))
			got := seriesOf(t, samples)
			if link.ReasonOf(err) != test.reason || len(got) != test.count {
				t.Errorf("err = %v, series = %v", err, got)
			}
			for name, want := range test.some {
				if got[name] != want {
					t.Errorf("%s = %v, want %v", name, got[name], want)
				}
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range syntheticReplies() {
		f.Add([]byte(test.reply))
	}
	commands := Commands()
	f.Fuzz(func(t *testing.T, reply []byte) {
		for _, command := range commands {
			samples, err := parser().Parse(command, reply)
			if err != nil && strings.ContainsAny(err.Error(), "\x1b\n") {
				t.Errorf("unprintable error %q", err)
			}
			for name, value := range seriesOf(t, samples) {
				if !utf8.ValidString(name) || !(value >= 0) || math.IsInf(value, 0) {
					t.Errorf("%q = %v", name, value)
				}
			}
		}
	})
}
