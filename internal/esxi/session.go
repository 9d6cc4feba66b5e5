package esxi

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/vmware/govmomi/cli/esx"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

const logoutTimeout = 2 * time.Second

// thisHost is how every ESXi host names itself in its own API.
var thisHost = types.ManagedObjectReference{Type: "HostSystem", Value: "ha-host"}

// session is a login to one host. It outlives a broken connection, since a host allows only so many.
type session struct {
	plan      plan
	transport *http.Transport
	soap      *soap.Client
	vim       *vim25.Client
	loggedIn  bool
	// executor is made at the first esxcli command, which a login may lack the right to run.
	executor *esx.Executor
}

func newSession(p plan) *session {
	s := &session{plan: p, soap: soap.NewClient(&url.URL{Scheme: "https", Host: p.address, Path: vim25.Path}, false)}
	// govmomi's own transport follows proxy settings, and dials with no deadline.
	s.transport = &http.Transport{DialTLSContext: s.dial, IdleConnTimeout: 2 * p.interval}
	s.soap.Transport = limitedTransport{s.transport, p.replyBytes}
	// A redirect would send the password on.
	s.soap.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	s.soap.UserAgent = "roce_exporter"
	return s
}

func (s *session) dial(ctx context.Context, network, address string) (net.Conn, error) {
	config, err := s.plan.tlsConfig()
	if err != nil {
		return nil, reasoned{reasonTLS, err}
	}
	conn, err := (&tls.Dialer{NetDialer: &net.Dialer{Timeout: s.plan.timeout}, Config: config}).DialContext(ctx, network, address)
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return nil, reasoned{reasonConnect, err}
	}
	if err != nil {
		return nil, reasoned{reasonTLS, err}
	}
	return conn, nil
}

func (s *session) login(ctx context.Context) (err error) {
	s.loggedIn, s.executor = false, nil
	if s.vim, err = vim25.NewClient(ctx, s.soap); err != nil {
		return err
	}
	if s.vim.IsVC() {
		return reasoned{reasonUnknownOS, errors.New("this is a vCenter: give each ESXi host as a target")}
	}
	_, err = methods.Login(ctx, s.vim, &types.Login{
		This: *s.vim.ServiceContent.SessionManager, UserName: s.plan.username, Password: string(s.plan.password), Locale: "en_US",
	})
	if loginRefused(err) {
		return reasoned{reasonLogin, err}
	}
	s.loggedIn = err == nil
	return err
}

func (s *session) close() {
	if s.loggedIn {
		ctx, cancel := context.WithTimeout(context.Background(), logoutTimeout)
		defer cancel()
		// The host ends an idle session by itself, should this fail.
		_, _ = methods.Logout(ctx, s.vim, &types.Logout{This: *s.vim.ServiceContent.SessionManager})
	}
	s.transport.CloseIdleConnections()
}

// limitedTransport refuses a reply of more than limit bytes.
type limitedTransport struct {
	next  http.RoundTripper
	limit int64
}

func (t limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, t.limit)
	}
	return response, err
}
