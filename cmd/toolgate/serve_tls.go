package main

import (
	"errors"
	"fmt"
	"slices"

	"toolgate.example/toolgate/internal/server"
)

type tlsFlags struct {
	TLSCert     string   `name:"tls-cert" placeholder:"FILE" help:"Serve TLS with this PEM certificate and its chain."`
	TLSKey      string   `name:"tls-key" placeholder:"FILE" help:"The key of --tls-cert."`
	TLSClientCA string   `name:"tls-client-ca" placeholder:"FILE" help:"Require of clients a certificate from one of these CAs."`
	TLSOn       []string `name:"tls-on" placeholder:"grpc,http,admin,proxy" help:"The listeners that have TLS (all)."`
}

// loadTLS returns nil only if no flag asks for TLS.
func (f *tlsFlags) loadTLS() (*server.TLS, error) {
	if f.TLSCert+f.TLSKey+f.TLSClientCA == "" && len(f.TLSOn) == 0 {
		return nil, nil
	}
	if f.TLSCert == "" || f.TLSKey == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	config := &server.TLS{Cert: f.TLSCert, Key: f.TLSKey, ClientCA: f.TLSClientCA, On: f.TLSOn}
	for _, name := range config.On {
		if !slices.Contains(server.Listeners, name) {
			return nil, fmt.Errorf("--tls-on: %q is not a listener; choose among grpc, http, admin and proxy", name)
		}
	}
	if len(config.On) == 0 {
		config.On = server.Listeners
	}
	return config, config.Load()
}
