package link

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"time"
)

// TLS says how to check a switch and how to identify ourselves to it.
type TLS struct {
	CAFile, CertFile, KeyFile string
	ServerName                string
	SkipVerify                bool
	MinVersion, MaxVersion    uint16
	CipherSuites              []uint16
}

// Config reads the files anew, so that a rotated certificate needs no reload.
func (t TLS) Config() (*tls.Config, error) {
	config := &tls.Config{
		ServerName: t.ServerName, InsecureSkipVerify: t.SkipVerify,
		MinVersion: t.MinVersion, MaxVersion: t.MaxVersion, CipherSuites: t.CipherSuites,
	}
	if t.MaxVersion != 0 && t.MinVersion > t.MaxVersion {
		return nil, errors.New("tls-min-version is above tls-max-version")
	}
	// Go's own least version is 1.2, which would leave an old switch no version at all.
	if t.MinVersion == 0 && t.MaxVersion < tls.VersionTLS12 {
		config.MinVersion = t.MaxVersion
	}
	if t.CAFile != "" {
		pem, err := os.ReadFile(t.CAFile)
		if err != nil {
			return nil, fmt.Errorf("tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("tls-ca: %s holds no PEM certificate", t.CAFile)
		}
	}
	if (t.CertFile == "") != (t.KeyFile == "") {
		return nil, errors.New("tls-cert and tls-key go together")
	}
	if t.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("tls-cert and tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// Transport is how to reach a switch, below gRPC and HTTP. It follows no proxy setting, so that
// credentials go only where the config says.
type Transport struct {
	// TLS is nil for plaintext.
	TLS          *TLS
	Timeout      time.Duration
	TCPKeepalive time.Duration
}

// Dial opens a TCP connection, and shakes hands if TLS is on.
func (t Transport) Dial(ctx context.Context, address string, protocols ...string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	conn, err := (&net.Dialer{KeepAlive: t.TCPKeepalive}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, Faultf(Connect, "%v", err)
	}
	if t.TLS == nil {
		return conn, nil
	}
	secured, err := t.TLS.handshake(ctx, conn, address, protocols)
	if err != nil {
		conn.Close()
		// The text may quote names from the switch's certificate.
		return nil, NewScrubber().Fault(Handshake, fmt.Sprintf("TLS with %s: %v%s", address, err, handshakeAdvice(err)))
	}
	return secured, nil
}

func (t TLS) handshake(ctx context.Context, conn net.Conn, address string, protocols []string) (*tls.Conn, error) {
	config, err := t.Config()
	if err != nil {
		return nil, err
	}
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(address)
	}
	config.NextProtos = protocols
	secured := tls.Client(conn, config)
	return secured, secured.HandshakeContext(ctx)
}

func handshakeAdvice(err error) string {
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return " (set tls-server-name to a name in the certificate)"
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return " (set tls-ca, or skip-verify)"
	}
	if _, ok := errors.AsType[x509.CertificateInvalidError](err); ok {
		return " (install a valid certificate on the switch, or set skip-verify)"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return " (if the port is plaintext, set insecure)"
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return " (check cipher-suites, the TLS versions, and whether the switch wants tls-cert)"
	}
	return ""
}
