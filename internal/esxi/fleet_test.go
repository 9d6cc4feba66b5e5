package esxi

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
	"go.uber.org/goleak"

	"roce_exporter/internal/esxi/esxitest"
	switches "roce_exporter/switch"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAHostThatHangsLosesItsValuesAndKeepsItsSession(t *testing.T) {
	host := esxitest.Start(t)
	host.Target.Timeout = 2 * time.Second
	w := watch(t, host.Target)
	w.await(succeeded)
	logins := calls(host, "Login")

	stall := make(chan struct{})
	host.Change(func(s *esxitest.State) { s.Stall = stall })
	func() {
		defer close(stall)
		w.await(failed, "roce_source_errors_total{esxi,timeout}", "roce_system_info{host}", "no roce_port_", "no roce_rdma_")
	}()
	w.await(succeeded, "roce_port_up{vmnic4} 1")
	if again := calls(host, "Login") - logins; again != 0 {
		t.Errorf("logged in %d more times", again)
	}
}

func TestAFailingCommandIsWithdrawnAndLoggedOnceWithoutThePassword(t *testing.T) {
	host := esxitest.Start(t)
	w := watch(t, host.Target)
	host.Change(func(s *esxitest.State) { s.Refusals[esxitest.DCBStatus] = "bad\u202e " + esxitest.Password })
	w.await(failed, "no roce_pfc_enabled", "roce_port_up")
	seen := calls(host, "RetrievePropertiesEx")
	eventually(func() bool { return calls(host, "RetrievePropertiesEx") > seen+2 })
	log := w.logged()
	if strings.Count(log, "esxcli network nic dcb status get -n vmnic4") != 1 || !strings.Contains(log, "<secret>") || strings.Contains(log, "horse") || strings.Contains(log, "202e") {
		t.Errorf("log:\n%s", log)
	}
}

func TestAnEndedSessionIsRenewedWithinThePoll(t *testing.T) {
	host := esxitest.Start(t)
	w := watch(t, host.Target)
	host.Change(func(s *esxitest.State) {
		s.Faults["RetrievePropertiesEx"] = &types.NotAuthenticated{}
		s.Devices[0].Description = "after"
	})
	w.await("roce_rdma_device_info{vmrdma0,22.39.1002,,after")
	w.expect(succeeded, "no roce_source_errors_total")
	if n := calls(host, "Login"); n != 2 {
		t.Errorf("%d logins, want 2", n)
	}
}

func TestARefusedLoginIsTriedTwiceAndThenOncePerReload(t *testing.T) {
	host := esxitest.Start(t)
	wrong := host.Target
	wrong.Password = "wr0ng-horse"
	w := watch(t, wrong)
	for _, want := range []int{2, 3} {
		eventually(func() bool { return strings.Count(w.logged(), "No more logins") == want-1 })
		time.Sleep(10 * wrong.SampleInterval)
		if n := calls(host, "Login"); n != want {
			t.Fatalf("%d logins, want %d", n, want)
		}
		w.expect(failed, "roce_source_errors_total{esxi,login}")
		w.apply(wrong)
	}
	w.apply(host.Target)
	w.expect(succeeded)
	if strings.Contains(w.logged(), "horse") {
		t.Errorf("a password is in the log:\n%s", w.logged())
	}
}

func TestReloadsDoNotShortenThePauseAfterARefusedLogin(t *testing.T) {
	host := esxitest.Start(t)
	host.Target.Password = "wrong"
	w := &watched{t: t, Fleet: New(nil)}
	defer w.Close()
	for range 5 {
		w.apply(host.Target)
		time.Sleep(2 * host.Target.SampleInterval)
	}
	if n := calls(host, "Login"); n != 1 {
		t.Errorf("%d logins, want 1", n)
	}
}

func TestReload(t *testing.T) {
	host := esxitest.Start(t)
	w := watch(t, host.Target)
	w.apply(host.Target)
	if err := w.Apply([]switches.Target{{Name: "broken"}}); err == nil {
		t.Error("a target with no address was accepted")
	}
	if !slices.Equal(w.Names(), []string{"esx-01"}) || calls(host, "Login") != 1 || calls(host, "Logout") != 0 {
		t.Errorf("the host was disturbed: names %q, calls %q", w.Names(), host.Calls())
	}
	w.apply()
	if _, found := w.Read("esx-01"); found || calls(host, "Logout") != 1 {
		t.Errorf("a removed host: found %t, %d logouts", found, calls(host, "Logout"))
	}
}

func TestAnUntrustedCertificateGetsNoPassword(t *testing.T) {
	host := esxitest.Start(t)
	host.Target.TLS = switches.TLS{}
	w := watch(t, host.Target)
	w.expect(failed, "roce_source_errors_total{esxi,tls}")
	if len(host.Calls()) != 0 || !strings.Contains(w.logged(), "tls-ca") {
		t.Errorf("calls %q, log:\n%s", host.Calls(), w.logged())
	}
	host.Target.TLS.SkipVerify = true
	w.apply(host.Target)
	w.expect(succeeded)
}

func TestAReplyPastTheLimit(t *testing.T) {
	host := esxitest.Start(t)
	host.Target.MaxMessageBytes = 100_000
	host.Change(replying(esxitest.NICStatistics, strings.Repeat(" ", 200_000)))
	watch(t, host.Target).expect(failed, "roce_source_errors_total{esxi,message_size}", "roce_rdma_sent_bytes_total")
}

func targetAt(address string) switches.Target {
	return switches.Target{Name: "esx-01", Addresses: []string{address}, Username: "u", Password: "secret", TLS: switches.TLS{SkipVerify: true}}
}

func TestServersThatAreNoESXiHost(t *testing.T) {
	var followed atomic.Bool
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		reason  reason
	}{
		"a web page": {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) }, reasonBadReply},
		"an empty envelope": {func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte(`<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body/></Envelope>`))
		}, reasonBadReply},
		"a redirect": {func(w http.ResponseWriter, r *http.Request) {
			followed.CompareAndSwap(false, r.URL.Path == "/elsewhere")
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		}, reasonClosed},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewTLSServer(c.handler)
			defer server.Close()
			watch(t, targetAt(server.Listener.Addr().String())).expect(failed, "roce_source_errors_total{esxi,"+string(c.reason)+"} 1")
		})
	}
	if followed.Load() {
		t.Error("a redirect was followed")
	}
}

func TestAVCenterIsRefused(t *testing.T) {
	model := simulator.VPX()
	model.Datacenter = 0
	defer model.Remove()
	if err := model.Create(); err != nil {
		t.Fatal(err)
	}
	model.Service.TLS = new(tls.Config)
	server := model.Service.NewServer()
	defer server.Close()
	watch(t, targetAt(server.URL.Host)).expect(failed, "roce_source_errors_total{esxi,unknown_os} 1")
}

func TestAddresses(t *testing.T) {
	for given, want := range map[string]string{
		"esx.example": "esx.example:443", " esx.example:8443 ": "esx.example:8443", "2001:db8::1": "[2001:db8::1]:443", "[2001:db8::1]": "[2001:db8::1]:443",
		"": "", "esx.example:0": "", "esx.example:70000": "", "https://esx.example/sdk": "", "esx .example": "", "root:secret@esx.example": "",
	} {
		got, err := hostAndPort(given)
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestBadTargets(t *testing.T) {
	for want, change := range map[string]func(*switches.Target){
		"exactly one address": func(t *switches.Target) { t.Addresses = append(t.Addresses, "b.example") },
		"password-file":       func(t *switches.Target) { t.Password = "" },
		"TLS only":            func(t *switches.Target) { t.Plaintext = true },
		"negative":            func(t *switches.Target) { t.SampleInterval = -1 },
		"missing.pem":         func(t *switches.Target) { t.TLS.CAFile = "missing.pem" },
	} {
		target := targetAt("esx.example")
		change(&target)
		if _, err := newPlan(target); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
