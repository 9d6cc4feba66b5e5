package esxi

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/config"

	switches "roce_exporter/switch"
)

// What a target's zero values stand for.
const (
	defaultInterval   = 30 * time.Second
	defaultTimeout    = 30 * time.Second
	defaultReplyBytes = 16 << 20
)

// plan is a target that has been checked, with its defaults filled in.
type plan struct {
	name     string
	tags     map[string]string
	address  string
	username string
	password switches.Secret
	tls      switches.TLS
	// timeout bounds a whole poll, so no value is ever older than an interval and a timeout.
	interval, timeout time.Duration
	replyBytes        int64
}

func newPlan(t switches.Target) (plan, error) {
	switch {
	case t.Name == "":
		return plan{}, errors.New("it has no name")
	case len(t.Addresses) != 1:
		return plan{}, errors.New("an ESXi host needs exactly one address")
	case t.Username == "" || t.Password == "":
		return plan{}, errors.New("an ESXi host needs a username, and a password or password-file")
	case t.Plaintext:
		return plan{}, errors.New("ESXi serves its API over TLS only: set insecure to false, and use tls-ca or skip-verify")
	case t.SampleInterval < 0 || t.Timeout < 0 || t.MaxMessageBytes < 0:
		return plan{}, errors.New("intervals and limits cannot be negative")
	}
	address, err := hostAndPort(t.Addresses[0])
	if err != nil {
		return plan{}, err
	}
	p := plan{
		name: t.Name, tags: t.Tags, address: address, username: t.Username, password: t.Password, tls: t.TLS,
		interval: cmp.Or(t.SampleInterval, defaultInterval), timeout: cmp.Or(t.Timeout, defaultTimeout),
		replyBytes: int64(cmp.Or(t.MaxMessageBytes, defaultReplyBytes)),
	}
	_, err = p.tlsConfig()
	return p, err
}

func hostAndPort(address string) (string, error) {
	address = strings.TrimSpace(address)
	// The address is not quoted here, as it may hold a password.
	if strings.Contains(address, "@") {
		return "", errors.New("an address cannot hold a login: use username and password")
	}
	if bare, err := netip.ParseAddr(address); err == nil {
		return net.JoinHostPort(bare.String(), "443"), nil
	}
	if u, err := url.Parse("//" + address); err == nil && u.Hostname() != "" && u.Host == address {
		port := cmp.Or(u.Port(), "443")
		if n, err := strconv.ParseUint(port, 10, 16); err == nil && n != 0 {
			return net.JoinHostPort(u.Hostname(), port), nil
		}
	}
	return "", fmt.Errorf("address %q is not HOST or HOST:PORT", address)
}

// tlsConfig reads the files anew, so that a rotated certificate needs no reload.
func (p plan) tlsConfig() (*tls.Config, error) {
	c, err := config.NewTLSConfig(&config.TLSConfig{
		CAFile: p.tls.CAFile, CertFile: p.tls.CertFile, KeyFile: p.tls.KeyFile,
		ServerName: p.tls.ServerName, InsecureSkipVerify: p.tls.SkipVerify,
		MinVersion: config.TLSVersion(p.tls.MinVersion), MaxVersion: config.TLSVersion(p.tls.MaxVersion),
	})
	if err != nil {
		return nil, fmt.Errorf("TLS settings: %w", err)
	}
	c.CipherSuites = p.tls.CipherSuites
	return c, nil
}
