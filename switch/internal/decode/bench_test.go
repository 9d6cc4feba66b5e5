package decode

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
)

// BenchmarkUpdates gives the CPU of a client that decodes, as a ratio to that of clients that do not.
// The switch runs in another process, so that its own CPU is in neither.
func BenchmarkUpdates(b *testing.B) {
	loads := workloads()
	for _, name := range slices.Sorted(maps.Keys(loads)) {
		b.Run(name, func(b *testing.B) {
			load := loads[name]
			r, subscription := newRig(b, load.os), startSwitch(b, name)
			receive := func(use func(*gnmi.Notification)) time.Duration {
				start := cpuTime(b)
				for range roundsPerRequest * len(load.round) {
					response, err := subscription.Recv()
					if err != nil {
						b.Fatal(err)
					}
					use(response.GetUpdate())
				}
				return cpuTime(b) - start
			}
			clients := []func(*gnmi.Notification){
				func(*gnmi.Notification) {},
				func(n *gnmi.Notification) { unmarshalJSON(b, n) },
				func(n *gnmi.Notification) { r.stream.Apply(n, time.Now()) },
			}
			var spent [3]time.Duration
			for b.Loop() {
				for i, client := range clients {
					if err := subscription.Send(&gnmi.SubscribeRequest{}); err != nil {
						b.Fatal(err)
					}
					spent[i] += receive(client)
					runtime.GC() // so that one client does not pay for another's garbage
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(spent[2].Seconds()*1e3/float64(b.N*roundsPerRequest), "cpu-ms/sample")
			b.ReportMetric(float64(spent[2])/float64(spent[0]), "x-protobuf-only")
			b.ReportMetric(float64(spent[2])/float64(spent[1]), "x-protobuf-and-json")
		})
	}
}

// unmarshalJSON does what a client does that knows no schema.
func unmarshalJSON(b *testing.B, n *gnmi.Notification) {
	for _, u := range n.GetUpdate() {
		var value any
		if data := u.GetVal().GetJsonVal(); data != nil && json.Unmarshal(data, &value) != nil {
			b.Fatal("the workload is not JSON")
		}
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkApply is the decoder alone, for profiles.
func BenchmarkApply(b *testing.B) {
	loads := workloads()
	for _, name := range slices.Sorted(maps.Keys(loads)) {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, loads[name].os)
			b.ReportAllocs()
			for b.Loop() {
				r.send(loads[name].round...)
			}
		})
	}
}

// BenchmarkFabric holds many switches. One op is a sample and a read of each.
func BenchmarkFabric(b *testing.B) {
	loads := workloads()
	for _, name := range []string{"nxos-tree", "prefixed-leaves", "sonic-tree"} {
		for _, switches := range []int{51, 512} {
			b.Run(fmt.Sprint(name, "/", switches), func(b *testing.B) {
				load := loads[name]
				builtin()
				before, series := liveHeap(), 0
				rigs := make([]*rig, switches)
				for i := range rigs {
					rigs[i] = newRig(b, load.os)
				}
				round := func() {
					series = 0
					for _, r := range rigs {
						r.send(load.round...)
						series += len(r.store.Samples(r.now))
					}
				}
				round()
				for b.Loop() {
					round()
				}
				b.ReportMetric(float64(liveHeap()-before)/float64(series), "bytes/series")
				runtime.KeepAlive(rigs)
			})
		}
	}
}

func liveHeap() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

const (
	workloadVariable = "ROCE_BENCH_WORKLOAD"
	roundsPerRequest = 20
)

// TestMain turns the test binary into the benchmarks' switch when startSwitch runs it.
func TestMain(m *testing.M) {
	name := os.Getenv(workloadVariable)
	if name == "" {
		os.Exit(m.Run())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	certificates := httptest.NewTLSServer(nil)
	certificates.Close()
	server := grpc.NewServer(grpc.Creds(credentials.NewServerTLSFromCert(&certificates.TLS.Certificates[0])))
	gnmi.RegisterGNMIServer(server, repeater{round: workloads()[name].round})
	fmt.Println(listener.Addr())
	go server.Serve(listener) //nolint:errcheck // The client reports a failure.
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// repeater answers each request with some rounds of a workload.
type repeater struct {
	gnmi.UnimplementedGNMIServer
	round []*gnmi.Notification
}

func (r repeater) Subscribe(stream gnmi.GNMI_SubscribeServer) error {
	for {
		if _, err := stream.Recv(); err != nil {
			return err
		}
		for _, n := range slices.Repeat(r.round, roundsPerRequest) {
			if err := stream.Send(&gnmi.SubscribeResponse{Response: &gnmi.SubscribeResponse_Update{Update: n}}); err != nil {
				return err
			}
		}
	}
}

func startSwitch(b *testing.B, workload string) gnmi.GNMI_SubscribeClient {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	process := exec.Command(os.Args[0])
	process.Env = append(os.Environ(), workloadVariable+"="+workload)
	stdin, err := process.StdinPipe()
	check(err)
	stdout, err := process.StdoutPipe()
	check(err)
	check(process.Start())
	b.Cleanup(func() { stdin.Close(); check(process.Wait()) })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	check(err)
	connection, err := grpc.NewClient(strings.TrimSpace(address), grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{InsecureSkipVerify: true})))
	check(err)
	b.Cleanup(func() { connection.Close() })
	subscription, err := gnmi.NewGNMIClient(connection).Subscribe(b.Context())
	check(err)
	return subscription
}
