package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/server"
	"toolgate.example/toolgate/internal/sinks"
)

// openAdmin opens the admin listener, and finds the console's URL. That comes
// before the engine is made, since its webhooks link to the port.
func (c *serveCommand) openAdmin(config *server.Config) (err error) {
	address := c.AdminURL
	if c.Admin != "" {
		config.Console.Token = adminToken()
		config.Admin, err = server.Listen("admin", c.Admin)
		if err != nil {
			return err
		}
		address = cmp.Or(address, listenerURL(config.Admin, config.TLS.Covers("admin")))
	}
	config.Console.URL, err = consoleURL(address)
	if err != nil || c.Admin == "" {
		return err
	}
	config.Console.OpenID, err = c.openID(config.Console.URL)
	return err
}

// listenerURL is empty for a Unix socket, to which no link can lead.
func listenerURL(listener net.Listener, hasTLS bool) string {
	address, isTCP := listener.Addr().(*net.TCPAddr)
	switch {
	case !isTCP:
		return ""
	case hasTLS:
		return "https://" + reachableAt(address)
	default:
		return "http://" + reachableAt(address)
	}
}

// reachableAt uses the machine's name if the address stands for all of its interfaces.
func reachableAt(address *net.TCPAddr) string {
	host, err := os.Hostname()
	if err != nil || !address.IP.IsUnspecified() {
		return address.String()
	}
	return net.JoinHostPort(host, strconv.Itoa(address.Port))
}

// consoleURL is empty if there is no console, here or on another replica.
func consoleURL(address string) (*url.URL, error) {
	if address == "" {
		return new(url.URL), nil
	}
	u, isWeb := parseWebURL(strings.TrimRight(address, "/"))
	isPlain := isWeb && u.User == nil && !strings.ContainsAny(address, "?#") && !strings.HasPrefix(u.Path, "//")
	if !isPlain {
		return nil, errors.New("--admin-url: give an http or https URL with no user or query, such as https://toolgate.example.org")
	}
	return u, nil
}

// followBacklog has the metrics show what waits for a person or a webhook.
func (s *serving) followBacklog() {
	read := func(ctx context.Context) (sinks.Backlog, error) {
		backlog, err := s.engine.Approvals().Ledger().Backlog(ctx)
		return sinks.Backlog(backlog), err
	}
	s.sinks.Metrics.FollowBacklog(read, s.engine.FailedPosts)
}

// checkAdmin makes sure that someone can answer for the packs' calls. Having
// no --admin is only a warning, given once, since another replica may serve the console.
func (s *serving) checkAdmin(warnings io.Writer) error {
	if s.Admin != "" {
		if adminToken() == "" && s.OIDCIssuer == "" && !s.engine.Approvals().VerifiesTokens() {
			return errors.New("--admin: nobody could sign in; set TOOLGATE_ADMIN_TOKEN, or give a pack an identity.jwt, or give --oidc-issuer")
		}
		return nil
	}
	if s.OIDCIssuer != "" {
		return errors.New("--oidc-issuer is for the console; give --admin too")
	}
	for _, p := range s.engine.Packs() {
		if p.NeedsAdmin() && !s.warnedOfNoAdmin {
			s.warnedOfNoAdmin = true
			fmt.Fprintf(warnings, "toolgate: warning: pack %s keeps approvals or effects, and without --admin nobody can answer or resolve them here\n", p.Name())
		}
	}
	return nil
}
