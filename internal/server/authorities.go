package server

import (
	"crypto/x509"
	"fmt"
	"os"
)

// ReadAuthorities returns the CAs in the file that a flag names, and its text.
func ReadAuthorities(flag, path string) (*x509.CertPool, []byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("--%s: %w", flag, err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, nil, fmt.Errorf("--%s: the file has no certificate; give one or more in PEM", flag)
	}
	return pool, text, nil
}
