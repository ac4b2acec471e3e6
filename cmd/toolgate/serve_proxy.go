package main

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/proxy"
	"toolgate.example/toolgate/internal/server"
)

type proxyFlags struct {
	Listen          string        `placeholder:"ADDRESS" help:"Where to serve as a reverse proxy (off)."`
	Upstream        []string      `placeholder:"[PREFIX=]URL" sep:"none" help:"Where the proxy sends requests. Repeat it: the longest prefix wins, and is replaced by the URL's path."`
	UpstreamCA      string        `name:"upstream-ca" placeholder:"FILE" help:"Verify upstreams with these CAs, in place of the system's."`
	AllowHost       []string      `placeholder:"HOST" help:"Accept this name in Host and Origin, beside loopback; * stands for any run of characters (none on loopback, elsewhere all)."`
	UpstreamTimeout time.Duration `default:"15m" placeholder:"DURATION" help:"How long an upstream may be silent (${default})."`
	ClientTimeout   time.Duration `default:"30s" placeholder:"DURATION" help:"How long a client of the proxy may stall while it sends or reads a body (${default})."`
}

// proxyConfig checks the flags, and opens nothing.
func (f *proxyFlags) proxyConfig() (config proxy.Config, err error) {
	switch {
	case f.Listen == "" && (len(f.Upstream)+len(f.AllowHost) > 0 || f.UpstreamCA != ""):
		return config, errors.New("--upstream, --upstream-ca and --allow-host are for the proxy; add --listen 127.0.0.1:10000")
	case f.Listen != "" && len(f.Upstream) == 0:
		return config, errors.New("--listen needs an --upstream, such as https://api.openai.com")
	case min(f.UpstreamTimeout, f.ClientTimeout) <= 0:
		return config, errors.New("--upstream-timeout and --client-timeout must be more than 0")
	}
	for _, host := range f.AllowHost {
		if host == "" || strings.ContainsAny(host, "/ ") {
			return config, fmt.Errorf("--allow-host: %q is not a host; write a name such as app.example.org, with no scheme or path", host)
		}
	}
	config = proxy.Config{AllowedHosts: f.AllowHost, UpstreamTimeout: f.UpstreamTimeout, ClientTimeout: f.ClientTimeout}
	config.Upstreams, err = proxy.ParseUpstreams(f.Upstream)
	if err != nil {
		return config, fmt.Errorf("--upstream: %w", err)
	}
	if f.UpstreamCA != "" {
		config.Authorities, _, err = server.ReadAuthorities("upstream-ca", f.UpstreamCA)
	}
	return config, err
}

// openProxy opens the proxy's listener, if there is one.
func (f *proxyFlags) openProxy(config *server.Config) (err error) {
	if f.Listen == "" {
		return nil
	}
	config.ProxyListener, err = server.Listen("listen", f.Listen)
	if err != nil {
		return err
	}
	address, isTCP := config.ProxyListener.Addr().(*net.TCPAddr)
	for _, upstream := range config.Proxy.Upstreams {
		if isTCP && upstream.IsAt(address) {
			_ = config.ProxyListener.Close()
			return errors.New("--upstream is the proxy's own address; give the server that the proxy stands before")
		}
	}
	isLoopback := isTCP && address.IP.IsLoopback()
	if !isLoopback && len(f.AllowHost) == 0 {
		config.Proxy.AllowedHosts = []string{"*"}
	}
	return nil
}

// checkPacks refuses packs that cannot work behind the proxy.
func (f *proxyFlags) checkPacks(packs []*pack.Pack) error {
	if f.Listen == "" {
		return nil
	}
	return pack.CheckAnyHost(packs)
}
