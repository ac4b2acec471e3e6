package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/server"
	"toolgate.example/toolgate/policy/decision"
)

// adminFlags are those of every command that uses the admin API.
type adminFlags struct {
	Admin     string `placeholder:"ADDRESS|URL" help:"Where serve has its --admin. The token, or an approver's JWT, is read from TOOLGATE_ADMIN_TOKEN. At a terminal, leave it out for your own run and stdio."`
	AdminCA   string `name:"admin-ca" placeholder:"FILE" help:"Use TLS, and trust these CAs and not the system's."`
	AdminCert string `placeholder:"FILE" help:"Use TLS, and show this client certificate."`
	AdminKey  string `placeholder:"FILE" help:"The key of --admin-cert."`
	JSON      bool   `name:"json" help:"Print JSON, as the API gives it."`

	onlyReadsHistory bool
	historyStore     string // to read in place of a server, or of the user's own store
}

// adminToken reads the token from the environment. It has no flag, since every
// user of a machine can read a command line.
func adminToken() string { return strings.TrimSpace(os.Getenv("TOOLGATE_ADMIN_TOKEN")) }

// open returns a client, and what to call once it has been used.
func (f *adminFlags) open() (client *admin.Client, closeClient func(), err error) {
	if f.historyStore != "" {
		return openHistoryClient(f.historyStore)
	}
	if f.Admin == "" {
		return openLocalClient(!f.onlyReadsHistory)
	}
	client, err = f.client()
	return client, func() {}, err
}

func (f *adminFlags) client() (*admin.Client, error) {
	if adminToken() == "" {
		return nil, errors.New("set TOOLGATE_ADMIN_TOKEN to the server's admin token, or to an approver's JWT")
	}
	settings, err := f.clientTLS()
	if err != nil {
		return nil, err
	}
	return admin.NewClient(f.Admin, adminToken(), settings)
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

// callAdmin is [admin.Call] with errors that are safe to print, and that give the right exit status.
func callAdmin[T any](client *admin.Client, path string, body []byte) (T, error) {
	answer, err := admin.Call[T](client, path, body)
	refusal, isRefusal := errors.AsType[*decision.Refusal](err)
	if !isRefusal {
		return answer, err
	}
	switch refusal.Status {
	case http.StatusForbidden, http.StatusNotFound, http.StatusConflict:
		fmt.Fprintln(os.Stderr, "toolgate:", escaped(refusal.Message))
		return answer, errRefused
	default:
		return answer, errors.New(escaped(refusal.Message))
	}
}

// post sends a body, and prints the item that comes back.
func post[B, T any](f *adminFlags, path string, body B, show func(T)) error {
	text, err := marshal(body)
	if err != nil {
		return err
	}
	return printItem(f, path, text, show)
}

func printItem[T any](f *adminFlags, path string, body []byte, show func(T)) error {
	client, closeClient, err := f.open()
	if err != nil {
		return err
	}
	defer closeClient()
	item, err := callAdmin[T](client, path, body)
	if err != nil {
		return err
	}
	if f.JSON {
		return printEscapedJSON(item)
	}
	show(item)
	return nil
}
