package dialect

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Certificate is a self-signed certificate for 127.0.0.1.
type Certificate struct {
	der []byte
	key *ecdsa.PrivateKey
}

// NewCertificate makes a certificate with a fresh key.
func NewCertificate() (*Certificate, error) { return CertificateUntil(time.Now().AddDate(1, 0, 0)) }

// CertificateUntil makes one that expires at a given time, which may be past.
func CertificateUntil(expiry time.Time) (*Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "simulated switch"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   expiry.AddDate(-2, 0, 0),
		NotAfter:    expiry,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	return &Certificate{der: der, key: key}, nil
}

// PEM returns the content of the file that a client needs in order to trust the certificate.
func (c *Certificate) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.der})
}

func (c *Certificate) chain() []tls.Certificate {
	return []tls.Certificate{{Certificate: [][]byte{c.der}, PrivateKey: c.key}}
}
