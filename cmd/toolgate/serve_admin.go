package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/server"
	"toolgate.example/toolgate/internal/tool"
)

// minAdminToken is the length under which a token may be guessed.
const minAdminToken = 16

// openAdmin listens before there is an engine, whose webhooks link to the port.
func (c *serveCommand) openAdmin(config *server.Config) (err error) {
	address := c.AdminURL
	if c.Admin != "" {
		config.Admin, err = server.Listen("admin", c.Admin)
		if err != nil {
			return err
		}
		if tcp, ok := config.Admin.Addr().(*net.TCPAddr); ok { // no link can lead to a socket
			scheme := "http://"
			if config.TLS.Covers("admin") {
				scheme = "https://"
			}
			address = cmp.Or(address, scheme+reachableAt(tcp))
		}
		config.Console = admin.Config{Token: adminToken(), Recent: admin.NewRecent(tool.Display)}
	}
	config.Console.URL, err = consoleURL(address)
	return err
}

// reachableAt names the machine where the address is all of its interfaces.
func reachableAt(address *net.TCPAddr) string {
	if address.IP.IsUnspecified() {
		if host, err := os.Hostname(); err == nil {
			return net.JoinHostPort(host, strconv.Itoa(address.Port))
		}
	}
	return address.String()
}

// consoleURL is empty if there is no console, here or on another replica.
func consoleURL(address string) (*url.URL, error) {
	if address == "" {
		return new(url.URL), nil
	}
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil ||
		strings.ContainsAny(address, "?#") || strings.HasPrefix(u.Path, "//") {
		return nil, errors.New("--admin-url: give an http or https URL with no user or query, such as https://toolgate.example.org")
	}
	return u, nil
}

// checkAdmin makes sure that someone can answer for the packs' calls.
func (c *serveCommand) checkAdmin(warnings io.Writer, gate *engine.Engine) error {
	switch token := adminToken(); {
	case c.Admin == "":
		for _, pack := range gate.Packs() {
			if pack.NeedsAdmin() {
				fmt.Fprintf(warnings, "toolgate: warning: pack %s keeps approvals or effects, and without --admin nobody can answer or resolve them here\n", pack.Name())
			}
		}
	case token == "" && !gate.Approvals().VerifiesTokens():
		return errors.New("--admin: nobody could sign in; set TOOLGATE_ADMIN_TOKEN, or give a pack an identity.jwt")
	case token != "" && len(token) < minAdminToken:
		fmt.Fprintln(warnings, "toolgate: warning: TOOLGATE_ADMIN_TOKEN is short enough to guess; make one with `openssl rand -hex 32`")
	}
	return nil
}
