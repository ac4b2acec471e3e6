package server

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
)

// TLS is the certificate of some of the listeners. A nil one covers none.
type TLS struct {
	Cert, Key, ClientCA string   // files; the last may be empty
	On                  []string // listeners, by their names

	inForce     atomic.Pointer[credentials]
	lastFailure string // of a reload, while it stands
}

type credentials struct {
	pair    tls.Certificate
	clients *x509.CertPool // nil if they need no certificate
	digest  [sha256.Size]byte
}

// Load reads the files for the first time.
func (t *TLS) Load() error {
	loaded, err := t.read()
	t.inForce.Store(loaded)
	return err
}

func (t *TLS) read() (*credentials, error) {
	pair, err := tls.LoadX509KeyPair(t.Cert, t.Key)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w; give a PEM certificate and its key", err)
	}
	loaded := &credentials{pair: pair}
	var authorities []byte
	if t.ClientCA != "" {
		loaded.clients, authorities, err = ReadAuthorities("tls-client-ca", t.ClientCA)
		if err != nil {
			return nil, err
		}
	}
	loaded.digest = sha256.Sum256(append(slices.Concat(pair.Certificate...), authorities...))
	return loaded, nil
}

// Watch puts changed files in force for new connections, all three or none.
func (t *TLS) Watch(notices io.Writer) *Watch {
	return &Watch{
		Files: func() []string { return []string{t.Cert, t.Key, t.ClientCA} },
		Load: func() func() bool {
			loaded, err := t.read()
			return func() bool {
				t.apply(loaded, err, notices)
				return true
			}
		},
	}
}

// apply takes the outcome of a read, and reports it unless it is the same as the last.
func (t *TLS) apply(loaded *credentials, err error, notices io.Writer) {
	if err != nil {
		if err.Error() != t.lastFailure {
			t.lastFailure = err.Error()
			fmt.Fprintf(notices, "toolgate: the last good certificates go on serving: %v\n", err)
		}
		return
	}
	if t.lastFailure == "" && loaded.digest == t.inForce.Load().digest {
		return
	}
	t.lastFailure = ""
	t.inForce.Store(loaded)
	fmt.Fprintln(notices, "toolgate: reloaded the certificates")
}

// Covers reports whether a listener has TLS.
func (t *TLS) Covers(flag string) bool { return t != nil && slices.Contains(t.On, flag) }

func (t *TLS) secure(flag string, listener net.Listener) net.Listener {
	if !t.Covers(flag) {
		return listener
	}
	protocols := []string{"http/1.1"}
	clientAuth := tls.RequireAndVerifyClientCert
	switch flag {
	case "grpc":
		protocols = []string{"h2"}
	case "proxy":
		protocols = []string{"h2", "http/1.1"}
	case "http":
		clientAuth = tls.VerifyClientCertIfGiven // onlyProbesUncertified does the rest
	}
	if t.ClientCA == "" {
		clientAuth = tls.NoClientCert
	}
	configFor := func(*tls.ClientHelloInfo) (*tls.Config, error) {
		inForce := t.inForce.Load()
		return &tls.Config{
			Certificates:           []tls.Certificate{inForce.pair},
			ClientCAs:              inForce.clients,
			ClientAuth:             clientAuth,
			NextProtos:             protocols,
			SessionTicketsDisabled: true, // so that each connection meets the certificates in force
		}, nil
	}
	return tls.NewListener(listener, &tls.Config{GetConfigForClient: configFor})
}

// onlyProbesUncertified guards the HTTP listener, whose handshake lets in a
// client with no certificate because a kubelet has none.
func (t *TLS) onlyProbesUncertified(next http.Handler) http.Handler {
	if !t.Covers("http") || t.ClientCA == "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The target as it was sent, which is also how forward-auth is routed.
		isProbe := r.RequestURI == "/healthz" || r.RequestURI == "/readyz"
		if len(r.TLS.VerifiedChains) == 0 && !isProbe {
			http.Error(w, "this route needs a client certificate from a CA in --tls-client-ca", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
