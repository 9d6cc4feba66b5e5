package switches

import (
	"net"
	"testing"
	"time"

	"github.com/openconfig/gnmi/cache"
	"github.com/openconfig/gnmi/proto/gnmi"
	"github.com/openconfig/gnmi/subscribe"
	"google.golang.org/grpc"
)

// startCache runs openconfig/gnmi's own server, on which gNMI gateways are built.
func startCache(t *testing.T) (*cache.Cache, string) {
	t.Helper()
	values := cache.New([]string{"leaf1.example"})
	service, err := subscribe.NewServer(values)
	if err != nil {
		t.Fatal(err)
	}
	values.SetClient(service.Update)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.WaitForHandlers(true))
	gnmi.RegisterGNMIServer(server, service)
	go server.Serve(listener) //nolint:errcheck // It ends when stopped.
	t.Cleanup(server.Stop)
	return values, listener.Addr().String()
}

func TestStreamsFromOpenConfigServer(t *testing.T) {
	for os, test := range map[string]struct{ origin, leaf, series string }{
		"nxos":       {"device", octetsLeaf, octets},
		"openconfig": {"", "/interfaces/interface[name=Ethernet1]/state/counters/in-octets", "roce_port_received_bytes_total{Ethernet1}"},
	} {
		t.Run(os, func(t *testing.T) {
			fleet := newFleet(t)
			values, address := startCache(t)
			send := func(notification *gnmi.Notification) {
				notification.Timestamp, notification.Prefix = time.Now().UnixNano(), &gnmi.Path{Target: "leaf1.example", Origin: test.origin}
				if err := values.GnmiUpdate(notification); err != nil {
					t.Fatal(err)
				}
			}
			set := func(value uint64) {
				send(&gnmi.Notification{Update: []*gnmi.Update{{Path: mustPath(test.leaf), Val: &gnmi.TypedValue{Value: &gnmi.TypedValue_UintVal{UintVal: value}}}}})
			}
			set(100)
			fleet.run(Target{Name: "leaf1", Addresses: []string{address}, OS: os, GNMITarget: "leaf1.example", Plaintext: true})

			fleet.await("leaf1", "the stored value", func(p page) bool { return p[up] == 1 && p[test.series] == 100 })
			set(250)
			fleet.await("leaf1", "the update", func(p page) bool { return p[test.series] == 250 })
			send(&gnmi.Notification{Delete: []*gnmi.Path{mustPath(test.leaf)}})
			fleet.await("leaf1", "the delete", func(p page) bool { return !p.has(test.series) })
		})
	}
}
