package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	prommodel "github.com/prometheus/common/model"

	"roce_exporter/internal/fabric"
	"roce_exporter/internal/lab/dialect"
	"roce_exporter/internal/lab/model"
	"roce_exporter/internal/lab/scenario"
	"roce_exporter/internal/lab/stack"
	"roce_exporter/internal/testenv"
)

const password = "s3cret: with #marks "

// labSwitch is one switch of a scenario, served in its own dialect.
type labSwitch struct {
	*model.Device
	state  *dialect.Switch
	server *dialect.Server
}

// rig is the real exporter, a config file and the switches that the file may name.
type rig struct {
	t        *testing.T
	fabric   *model.Fabric
	switches map[string]labSwitch
	dir      string
	url      string
	exporter *exec.Cmd
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRig(t *testing.T) *rig {
	run := must(scenario.Lookup("storm")).Fixed(scenario.Options{FaultAfter: time.Second})
	r := &rig{t: t, fabric: run.Fabric, switches: map[string]labSwitch{}, dir: t.TempDir()}
	access := dialect.Options{Username: "telemetry", Password: password, Certificate: must(dialect.NewCertificate())}
	r.write("ca.pem", string(access.Certificate.PEM()))
	r.write("password", password)
	for _, d := range r.fabric.Switches() {
		state := must(dialect.NewSwitch(string(d.Vendor)))
		r.switches[d.Name] = labSwitch{d, state, must(state.Serve(access))}
		t.Cleanup(r.switches[d.Name].server.Close)
	}
	r.advance()
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, content string) {
	if err := os.WriteFile(r.path(name), []byte(content), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// advance moves the storm on.
func (r *rig) advance() {
	r.fabric.Advance(10 * time.Second)
	for _, s := range r.switches {
		reading, _ := r.fabric.Read(s.Device)
		s.state.Set(reading)
	}
}

// configure names no OS: an address and a login must be enough.
func (r *rig) configure(names ...string) {
	var config strings.Builder
	config.WriteString("targets:\n")
	for _, name := range names {
		fmt.Fprintf(&config, "  %s: {address: %q, username: telemetry, password-file: %q, tls-ca: %q, sample-interval: 5s}\n",
			name, r.switches[name].server.Address, r.path("password"), r.path("ca.pem"))
	}
	r.write("config.yml", config.String())
}

func (r *rig) start() {
	address := must(stack.FreeAddress())
	log := must(os.Create(r.path("log")))
	defer log.Close()
	r.url = "http://" + address
	r.exporter = exec.CommandContext(r.t.Context(), testenv.Binary(r.t, "roce_exporter"), "--web.listen-address="+address,
		"--config.file="+r.path("config.yml"), "--system.name=central", "--log.level=debug",
		"--no-collector.rdma", "--no-collector.ethtool", "--no-collector.dcb")
	r.exporter.Stderr = log
	if err := r.exporter.Start(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) log() string { return string(must(os.ReadFile(r.path("log")))) }

func (r *rig) signal(signal syscall.Signal) {
	if err := r.exporter.Process.Signal(signal); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) eventually(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("still waiting until %s. The log:\n%s", what, r.log())
		}
	}
}

// sums adds up a metric for each system. It gives nothing until the exporter answers.
func (r *rig) sums(route string, signal *fabric.Signal) map[string]float64 {
	response, err := http.Get(r.url + route)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	parser := expfmt.NewTextParser(prommodel.LegacyValidation)
	sums := map[string]float64{}
	for _, metric := range must(parser.TextToMetricFamilies(response.Body))[signal.Name].GetMetric() {
		i := slices.IndexFunc(metric.GetLabel(), func(l *dto.LabelPair) bool { return l.GetName() == "system" })
		sums[metric.GetLabel()[i].GetValue()] += metric.GetCounter().GetValue() + metric.GetGauge().GetValue()
	}
	return sums
}

// expectPause waits until a route has just these switches, each with the model's count of pause frames.
func (r *rig) expectPause(route string, names ...string) {
	r.t.Helper()
	want := map[string]float64{}
	for _, name := range names {
		reading, _ := r.fabric.Read(r.switches[name].Device)
		for _, sample := range reading.Samples {
			if sample.Signal == fabric.PFCFramesReceived {
				want[name] += sample.Value
			}
		}
		if want[name] == 0 {
			r.t.Fatalf("the storm has not reached %s", name)
		}
	}
	r.eventually(fmt.Sprintf("%s has %v", route, want), func() bool { return maps.Equal(want, r.sums(route, fabric.PFCFramesReceived)) })
}

func testExporter(t *testing.T) {
	r := newRig(t)
	r.configure("leaf1", "leaf2", "spine1")
	r.start()
	r.expectPause("/metrics", "leaf1", "leaf2", "spine1")
	r.expectPause("/metrics?target=leaf2", "leaf2")
	_, madeBefore := r.switches["leaf1"].server.Subscriptions()

	// Between them, these have every OS of the scenario.
	running := []string{"leaf1", "leaf2", "leaf3", "leaf4"}
	r.configure(running...)
	r.signal(syscall.SIGHUP)
	r.expectPause("/metrics", running...)
	r.eventually("the removed switch has no stream", func() bool {
		open, _ := r.switches["spine1"].server.Subscriptions()
		return open == 0
	})

	r.write("config.yml", "targets:\n  leaf1:\n    adress: leaf1.example:50051\n")
	r.signal(syscall.SIGHUP)
	r.eventually("the reload is reported as refused", func() bool {
		return maps.Equal(r.sums("/metrics", fabric.ReloadSuccessful), map[string]float64{"central": 0}) && strings.Contains(r.log(), "adress")
	})
	r.advance()
	r.expectPause("/metrics", running...)
	if _, made := r.switches["leaf1"].server.Subscriptions(); made != madeBefore {
		t.Errorf("the reloads took leaf1, which did not change, from %d calls to %d", madeBefore, made)
	}

	r.signal(syscall.SIGTERM)
	if err := r.exporter.Wait(); err != nil {
		t.Errorf("exit: %v\n%s", err, r.log())
	}
	if strings.Contains(r.log(), "s3cret") {
		t.Errorf("the password is in the log:\n%s", r.log())
	}
}
