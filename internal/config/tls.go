package config

import (
	"crypto/tls"
	"slices"
	"strings"

	switches "roce_exporter/switch"
)

func tlsKeys(t *switches.TLS) keys {
	return keys{
		"tls-ca":          into(&t.CAFile, existingFile),
		"tls-cert":        into(&t.CertFile, existingFile),
		"tls-key":         into(&t.KeyFile, keyFile),
		"tls-server-name": into(&t.ServerName, word),
		"skip-verify":     into(&t.SkipVerify, boolean),
		"tls-min-version": into(&t.MinVersion, tlsVersion),
		"tls-max-version": into(&t.MaxVersion, tlsVersion),
		"tls-version": func(n node) (err error) {
			t.MinVersion, err = tlsVersion(n)
			t.MaxVersion = t.MinVersion
			return err
		},
		"cipher-suites": into(&t.CipherSuites, listOf(cipherSuite)),
	}
}

// keyFile keeps a key that was pasted in place of its path out of the error.
func keyFile(n node) (string, error) {
	if value, _ := word(n); strings.Contains(value, "PRIVATE KEY") {
		return "", n.errorf("must be the path of a file, not the key itself")
	}
	return existingFile(n)
}

var tlsVersions = map[string]uint16{"1": tls.VersionTLS10, "1.0": tls.VersionTLS10, "1.1": tls.VersionTLS11, "1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13}

func tlsVersion(n node) (uint16, error) {
	name, err := word(n)
	version, known := tlsVersions[name]
	if err == nil && !known && name != "" {
		err = n.errorf("%q is not one of 1.0, 1.1, 1.2, 1.3", name)
	}
	return version, err
}

func cipherSuite(n node) (uint16, error) {
	name, err := word(n)
	if err != nil {
		return 0, err
	}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		if strings.EqualFold(suite.Name, name) {
			return suite.ID, nil
		}
	}
	return 0, n.errorf("%q is not a cipher suite such as TLS_RSA_WITH_AES_128_GCM_SHA256", name)
}
