package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/doctor"
	"toolgate.example/toolgate/internal/server"
)

type doctorCommand struct {
	URL     string        `required:"" placeholder:"URL" help:"A URL that agents use, on the proxy."`
	Header  headerFlags   `short:"H" sep:"none" placeholder:"'K: V'" help:"A header to send, such as credentials or Host. May be repeated."`
	CAFile  string        `name:"ca-file" placeholder:"FILE" help:"The authorities to trust, in PEM, in place of the system's."`
	Timeout time.Duration `default:"15s" help:"How long each request may take."`
	MaxHold time.Duration `default:"31s" help:"How much of an approval's wait to try against the proxy's timeouts."`
}

func (c *doctorCommand) Run() error {
	target, err := c.target()
	if err != nil {
		return err
	}
	findings, err := doctor.Examine(context.Background(), target)
	for _, finding := range findings {
		fmt.Println(finding)
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w; name its authority with --ca-file", err)
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Fault }) {
		return errRefused
	}
	return nil
}

func (c *doctorCommand) target() (*doctor.Target, error) {
	if _, isWeb := parseWebURL(c.URL); !isWeb {
		return nil, errors.New("--url takes a whole URL, such as http://127.0.0.1:10000/v1/chat/completions")
	}
	if c.Timeout <= 0 {
		return nil, errors.New("--timeout must be above zero")
	}
	if c.MaxHold <= 0 {
		return nil, errors.New("--max-hold must be above zero")
	}
	header, err := c.Header.parse()
	if err != nil {
		return nil, err
	}
	// A gateway chooses its certificate and its routes by the same name.
	host := url.URL{Host: header.Get("Host")}
	settings := &tls.Config{ServerName: host.Hostname()}
	if c.CAFile != "" {
		settings.RootCAs, _, err = server.ReadAuthorities("ca-file", c.CAFile)
		if err != nil {
			return nil, err
		}
	}
	transport := &http.Transport{
		Proxy:             http.ProxyFromEnvironment,
		TLSClientConfig:   settings,
		ForceAttemptHTTP2: true,
		DisableKeepAlives: true, // a proxy may close a connection after a refusal
	}
	client := &http.Client{Transport: transport, Timeout: c.Timeout}
	return &doctor.Target{URL: c.URL, Header: header, Client: client, MaxHold: c.MaxHold}, nil
}
