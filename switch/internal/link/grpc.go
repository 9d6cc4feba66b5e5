package link

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
)

// Hundreds of connections share a process, and we send next to nothing.
const (
	readBufferBytes  = 16 << 10
	writeBufferBytes = 2 << 10
	// A fixed window also turns off the pings with which gRPC would size it.
	windowBytes    = 256 << 10
	maxHeaderBytes = 64 << 10
)

// Dialer makes gNMI connections.
type Dialer struct {
	Transport
	Credentials     Credentials
	Keepalive       keepalive.ClientParameters
	Gzip            bool
	MaxMessageBytes int
}

// Conn is one connection. It never reconnects by itself: when to log in again is the caller's choice.
type Conn struct {
	Address string
	// TLS is nil on a plaintext connection.
	TLS *tls.ConnectionState

	client  gnmi.GNMIClient
	channel *grpc.ClientConn
	socket  *watchedConn
}

// Connect returns a connection to a server that has answered as a gRPC server does.
// It sends no credentials.
func (d Dialer) Connect(ctx context.Context, address string) (*Conn, error) {
	socket, err := d.Dial(ctx, address, "h2")
	if err != nil {
		return nil, err
	}
	watched := &watchedConn{Conn: socket}
	channel, err := grpc.NewClient("passthrough:///switch", d.options(address, watched)...)
	if err != nil {
		socket.Close()
		return nil, Faultf(Connect, "%s: %v", address, err)
	}
	conn := &Conn{Address: address, client: gnmi.NewGNMIClient(channel), channel: channel, socket: watched}
	if secured, ok := socket.(*tls.Conn); ok {
		conn.TLS = new(secured.ConnectionState())
	}
	if !becomesReady(ctx, channel, d.Timeout) {
		fault := d.notReady(address, watched)
		conn.Close()
		return nil, fault
	}
	return conn, nil
}

func (d Dialer) options(address string, socket net.Conn) []grpc.DialOption {
	var used atomic.Bool
	calls := []grpc.CallOption{grpc.MaxCallRecvMsgSize(d.MaxMessageBytes)}
	if d.Gzip {
		calls = append(calls, grpc.UseCompressor(gzip.Name))
	}
	options := []grpc.DialOption{
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if used.Swap(true) {
				return nil, errors.New("the connection has ended")
			}
			return socket, nil
		}),
		grpc.WithTransportCredentials(handshakeDone{insecure.NewCredentials(), d.TLS != nil}),
		grpc.WithPerRPCCredentials(d.Credentials),
		grpc.WithAuthority(address),
		grpc.WithUserAgent("roce_exporter"),
		grpc.WithDefaultCallOptions(calls...),
		grpc.WithDisableRetry(),
		grpc.WithIdleTimeout(0),
		grpc.WithReadBufferSize(readBufferBytes),
		grpc.WithWriteBufferSize(writeBufferBytes),
		grpc.WithStaticStreamWindowSize(windowBytes),
		grpc.WithStaticConnWindowSize(windowBytes),
		grpc.WithMaxHeaderListSize(maxHeaderBytes),
	}
	if d.Keepalive.Time > 0 {
		options = append(options, grpc.WithKeepaliveParams(d.Keepalive))
	}
	return options
}

func becomesReady(ctx context.Context, channel *grpc.ClientConn, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	channel.Connect()
	for {
		state := channel.GetState()
		if state == connectivity.Ready {
			return true
		}
		if state == connectivity.TransientFailure || !channel.WaitForStateChange(ctx, state) {
			return false
		}
	}
}

func (d Dialer) notReady(address string, socket *watchedConn) *Fault {
	// TLS 1.3 refuses a client's certificate only after the handshake has ended.
	if alert := socket.alert.Load(); alert != nil {
		return Faultf(Handshake, "TLS with %s: %v (check tls-cert and tls-key)", address, alert)
	}
	if d.TLS == nil {
		return Faultf(Connect, "%s does not answer as a plaintext gRPC server (if the port expects TLS, remove insecure)", address)
	}
	return Faultf(Connect, "%s does not answer as a gRPC server", address)
}

// Usable reports whether new calls can be made.
func (c *Conn) Usable() bool {
	return !c.socket.broken.Load() && c.channel.GetState() == connectivity.Ready
}

// Close ends the connection and its calls.
func (c *Conn) Close() {
	// The socket goes first, so that gRPC does not wait to say goodbye to a switch that hangs.
	c.socket.Close()
	c.channel.Close()
}

// watchedConn keeps how reading failed, which gRPC does not hand on.
type watchedConn struct {
	net.Conn
	broken atomic.Bool
	alert  atomic.Pointer[net.OpError]
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err == nil {
		return n, nil
	}
	c.broken.Store(true)
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		c.alert.Store(alert)
	}
	return n, err
}

// handshakeDone tells gRPC that the socket is as secure as it will get. Shaking hands ourselves
// yields the real error of a failed handshake, and admits servers that lack ALPN.
type handshakeDone struct {
	credentials.TransportCredentials
	secured bool
}

func (h handshakeDone) Info() credentials.ProtocolInfo {
	if h.secured {
		return credentials.ProtocolInfo{SecurityProtocol: "tls"}
	}
	return h.TransportCredentials.Info()
}

func (h handshakeDone) Clone() credentials.TransportCredentials { return h }

// Not every server gives a refused login the code that is meant for it.
var aboutLogin = regexp.MustCompile(`(?i)authenticat\w* (fail|error|requir)|fail\w* to authenticate|unauthenticated|password|credentials|login`)

// CallFault classifies the error that ended a gRPC call. Unless the login is known to be good, a
// denied permission counts as a refused login, since taking it for less could lock the account.
func (s Scrubber) CallFault(err error, loggedIn bool) *Fault {
	if errors.Is(err, io.EOF) {
		return Faultf(Closed, "the switch ended the call")
	}
	state := status.Convert(err)
	return s.Fault(callReason(state.Code(), state.Message(), loggedIn), fmt.Sprintf("%s: %s", state.Code(), state.Message()))
}

func callReason(code codes.Code, message string, loggedIn bool) Reason {
	switch {
	case strings.Contains(message, "too_many_pings"):
		return Keepalive
	case code == codes.Unauthenticated, !loggedIn && (code == codes.PermissionDenied || aboutLogin.MatchString(message)):
		return Login
	case code == codes.ResourceExhausted && strings.Contains(message, "larger than max"):
		return MessageSize
	case code == codes.Internal && strings.Contains(message, "failed to unmarshal"):
		return BadReply
	}
	switch code {
	case codes.OutOfRange, codes.ResourceExhausted:
		return CallLimit
	case codes.Unavailable, codes.Canceled, codes.DeadlineExceeded:
		return Closed
	default:
		return Rejected
	}
}
