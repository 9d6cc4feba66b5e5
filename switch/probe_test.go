package switches

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc/codes"
)

// probe returns the report, with each run of spaces as one, and the recording.
func probe(t *testing.T, target Target) (report string, recorded []byte, err error) {
	t.Helper()
	var text, record bytes.Buffer
	err = Probe(t.Context(), target, nil, ProbeOptions{Report: &text, Record: &record})
	t.Log(text.String())
	wantNoSecret(t, text.String())
	return regexp.MustCompile(` +`).ReplaceAllString(text.String(), " "), record.Bytes(), err
}

func TestProbeReport(t *testing.T) {
	id := newIdentity(t, "127.0.0.1", time.Hour)
	for name, test := range map[string]struct {
		fake   *fakeSwitch
		change func(*Target, *fakeSwitch)
		err    error
		want   []string
	}{
		"all is well": {
			&fakeSwitch{tls: id.serving(), login: checkPassword, capabilities: offering("Cisco-NX-OS-device")},
			func(t *Target, _ *fakeSwitch) { t.OS, t.TLS.CAFile = "", id.certFile }, nil,
			[]string{
				"connection ok 127.0.0.1:", `TLS ok TLS 1.3, certificate "127.0.0.1" verified`, "login ok telemetry", "OS ok nxos, found from Capabilities",
				"roce_pfc_frames_received_total 1\n", "roce_link_info 0 none sent (needs: feature lldp)",
			},
		},
		"a path is refused": {
			&fakeSwitch{serve: refusing(with(codes.InvalidArgument), lldpPath)}, nil, ErrPartial,
			[]string{"TLS off", "roce_link_info 0 refused: InvalidArgument: no such path (needs: feature lldp)", "\n" + lldpPath + "\n"},
		},
		"gNMI is off": {
			&fakeSwitch{}, func(_ *Target, f *fakeSwitch) { f.powerOff() }, ErrNoValues,
			[]string{"connection FAILED", "in nxos (port 50051): feature grpc"},
		},
		"untrusted":  {&fakeSwitch{tls: id.serving()}, nil, ErrNoValues, []string{"connection ok", "TLS FAILED", "set tls-ca"}},
		"unknown OS": {&fakeSwitch{}, func(t *Target, _ *fakeSwitch) { t.OS = "" }, ErrNoValues, []string{"OS FAILED", "set os to one of"}},
		"wrong password": {
			&fakeSwitch{login: checkPassword}, func(t *Target, _ *fakeSwitch) { t.Password += "!" }, ErrNoValues,
			[]string{"login FAILED Unauthenticated: wrong password <secret>"},
		},
		"no call is free": {&fakeSwitch{serve: with(codes.OutOfRange)}, nil, ErrNoValues, []string{"subscription FAILED", "refused: OutOfRange"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := test.fake.start(t).target("leaf1")
			if test.change != nil {
				test.change(&target, test.fake)
			}
			report, _, err := probe(t, target)
			if !errors.Is(err, test.err) {
				t.Errorf("err = %v, want %v", err, test.err)
			}
			wantText(t, report, test.want...)
		})
	}
}

func TestRecordingReplaysAsTheSwitchWas(t *testing.T) {
	fleet := newFleet(t)
	fake := (&fakeSwitch{serve: func(c *fakeCall) error {
		c.notify(&gnmi.Notification{Update: []*gnmi.Update{
			jsonUpdate(portPath, fmt.Sprintf(`{"descr": %q}`, "login "+password)),
			{Path: mustPath("/System/users[secret=" + password + "]"), Val: &gnmi.TypedValue{Value: &gnmi.TypedValue_StringVal{StringVal: password}}},
		}})
		return c.sample()
	}}).start(t)
	api := startNXAPI(t)
	target := fake.target("leaf1")
	target.NXAPI = api.settings()
	report, recorded, _ := probe(t, target)
	wantText(t, report, "NX-API ok", "roce_pfc_watchdog_stormed 1\n", "roce_etrap_flows 0 refused: Invalid params")

	wantNoSecret(t, string(recorded))
	for _, match := range regexp.MustCompile(`"jsonVal":"([^"]*)"`).FindAllSubmatch(recorded, -1) {
		value, _ := base64.StdEncoding.DecodeString(string(match[1]))
		wantNoSecret(t, string(value))
	}
	if text := string(recorded); strings.Contains(text, username) || strings.Contains(text, "127.0.0.1") || !strings.Contains(text, "jsonVal") {
		t.Errorf("the recording names the user or the address, or has no values:\n%s", text)
	}

	fleet.run(target)
	if err := fleet.WaitSynced(t.Context()); err != nil {
		t.Fatal(err)
	}
	want := fleet.page("leaf1").matching("roce_p")
	want[watchdog] = 5 // A single reading has the switch's own count.
	reading, err := Replay(bytes.NewReader(recorded), nil)
	if err != nil {
		t.Fatal(err)
	}
	got := pageOf(t, reading)
	if diff := cmp.Diff(want, got.matching("roce_p")); diff != "" || got[up] != 1 || reading.System != "leaf1" {
		t.Errorf("system %q, up %v\n%s", reading.System, got[up], diff)
	}
}

// syntheticRecording is of version 1, which every later release has to read.
const syntheticRecording = `{"format":"roce_exporter switch recording","version":1,"system":"leaf1","time":"2026-01-02T03:04:05Z","sample_interval_seconds":10}
{"event":"os","os":"openconfig"}
{"event":"subscribe","group":"ports","paths":["/interfaces/interface[name=*]/state"]}
{"event":"response","group":"ports","message":{"update":{"update":[{"path":{"elem":[{"name":"interfaces"},{"name":"interface","key":{"name":"Ethernet1"}},{"name":"state"},{"name":"mtu"}]},"val":{"uintVal":"9216"}}]}}}
{"event":"response","group":"ports","message":{"syncResponse":true}}
{"event":"nxapi","command":"show hardware flow etrap","reply":"{\"jsonrpc\":\"2.0\",\"result\":null}"}
`

func TestReplay(t *testing.T) {
	edit := func(old, with string) string { return strings.Replace(syntheticRecording, old, with, 1) }
	for name, test := range map[string]struct{ input, failure string }{
		"as written":        {syntheticRecording, ""},
		"saved on Windows":  {"\ufeff\r\n" + strings.ReplaceAll(syntheticRecording, "\n", "\r\n\r\n"), ""},
		"empty":             {"", ErrNotRecording.Error()},
		"a host's snapshot": {"\x1f\x8b\x08\x00", ErrNotRecording.Error()},
		"other JSON":        {`{"format": 3}`, ErrNotRecording.Error()},
		"a later version":   {edit(`"version":1`, `"version":2`), "has version 2"},
		"cut short":         {syntheticRecording[:400], "line 4: "},
		"a user's table":    {edit("openconfig", "acme"), `line 2: recorded with the table "acme"`},
		"out of order":      {edit(`"subscribe"`, `"close"`), "line 4: a response to"},
	} {
		t.Run(name, func(t *testing.T) {
			reading, err := Replay(strings.NewReader(test.input), nil)
			if test.failure != "" {
				wantText(t, fmt.Sprint(err), test.failure)
				return
			}
			got := pageOf(t, reading)
			if err != nil || got["roce_port_mtu_bytes{Ethernet1}"] != 9216 || !got.has("roce_etrap_flows{}") || got[lastSeen] != 1767323045 {
				t.Errorf("err = %v, page = %v", err, got)
			}
		})
	}
}

func FuzzReplay(f *testing.F) {
	tables, err := LoadTables()
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(syntheticRecording))
	f.Add([]byte(strings.Replace(syntheticRecording, "openconfig", "sonic", 1)))
	f.Fuzz(func(t *testing.T, input []byte) {
		if reading, err := Replay(bytes.NewReader(input), tables); err == nil && !pageOf(t, reading).has(up) {
			t.Errorf("no %s in %v", up, reading)
		}
	})
}
