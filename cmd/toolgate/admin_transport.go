package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/server"
)

// connect returns a client for --admin, and the URL that its paths go after.
func (f *adminFlags) connect() (client *http.Client, base string, err error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	transport.TLSClientConfig, err = f.clientTLS()
	if err != nil {
		return nil, "", err
	}
	base = strings.TrimRight(f.Admin, "/")
	if path, isSocket := strings.CutPrefix(f.Admin, "unix:"); isSocket {
		base = "localhost"
		transport.Proxy = nil
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		}
	}
	scheme := "http://"
	if transport.TLSClientConfig != nil {
		scheme = "https://"
	}
	if !strings.Contains(base, "://") {
		base = scheme + base
	} else if transport.TLSClientConfig != nil && !strings.HasPrefix(base, scheme) {
		return nil, "", errors.New("--admin-ca and --admin-cert are for TLS; give --admin as https://")
	}
	return &http.Client{
		Transport: transport,
		Timeout:   time.Minute,
		// A redirect would turn a POST into a GET, or lead to a proxy's own sign-in.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, base, nil
}

// clientTLS returns nil if no flag asks for TLS.
func (f *adminFlags) clientTLS() (config *tls.Config, err error) {
	if f.AdminCA+f.AdminCert+f.AdminKey == "" {
		return nil, nil
	}
	config = &tls.Config{}
	if f.AdminCA != "" {
		config.RootCAs, _, err = server.ReadAuthorities("admin-ca", f.AdminCA)
		if err != nil {
			return nil, err
		}
	}
	if f.AdminCert+f.AdminKey != "" {
		pair, err := tls.LoadX509KeyPair(f.AdminCert, f.AdminKey)
		if err != nil {
			return nil, fmt.Errorf("--admin-cert and --admin-key: %w; give a PEM certificate and its key", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
