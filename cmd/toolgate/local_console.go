package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/server"
)

// takeOverEvery is how often a process tries an admin address that another of the user's has.
const takeOverEvery = time.Second

// A localConsole serves approvals for stdio or run.
//
// One client's settings start many processes with the same --admin. They have
// one store, so the first serves for all, and another takes over when it ends.
type localConsole struct {
	address  string
	marker   string       // a file that is there while one of the user's processes has the address
	listener net.Listener // nil while another has it
	config   admin.Config

	stop    context.CancelFunc
	serving sync.WaitGroup
}

// openLocalConsole returns nil if the address is empty.
func openLocalConsole(address, folder string) (*localConsole, error) {
	if address == "" {
		return nil, nil
	}
	if err := admin.CheckToken(adminToken()); err != nil {
		return nil, err
	}
	c := &localConsole{
		address: address,
		marker:  filepath.Join(folder, "admin-"+url.QueryEscape(address)),
		config:  admin.Config{Token: adminToken()},
		stop:    func() {},
	}
	link, err := c.listenOrShare()
	if err != nil {
		return nil, err
	}
	c.config.URL, err = consoleURL(link)
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// listenOrShare returns the console's URL, whichever process serves it. It tries
// for a moment, since another may have got the address and not marked it yet.
func (c *localConsole) listenOrShare() (link string, err error) {
	for range 10 {
		err = c.listen()
		if err == nil {
			return listenerURL(c.listener, false), nil
		}
		if _, unmarked := os.Stat(c.marker); unmarked == nil {
			fmt.Fprintf(os.Stderr, "toolgate: another toolgate of yours serves approvals on %s; this one takes over when it ends\n", c.address)
			return sharedURL(c.address), nil
		}
		time.Sleep(20 * time.Millisecond)
	}
	return "", err
}

// sharedURL is empty for a Unix socket.
func sharedURL(address string) string {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return ""
	}
	return "http://" + reachableAt(resolved)
}

func (c *localConsole) listen() error {
	listener, err := server.Listen("admin", c.address)
	if err != nil {
		return err
	}
	_ = os.WriteFile(c.marker, nil, 0o600) // without it, the next process says that the address is in use
	c.listener = markedListener{Listener: listener, unmark: sync.OnceFunc(func() { _ = os.Remove(c.marker) })}
	return nil
}

// A markedListener removes its marker while it still has the address, and so never a successor's.
type markedListener struct {
	net.Listener
	unmark func()
}

func (l markedListener) Close() error {
	l.unmark()
	return l.Listener.Close()
}

// serve returns once the console runs in the background.
func (c *localConsole) serve(e *engine.Engine, notices io.Writer) error {
	if c.config.Token == "" && !e.Approvals().VerifiesTokens() {
		return errors.New("--admin: nobody could sign in; set TOOLGATE_ADMIN_TOKEN, or give a pack an identity.jwt")
	}
	ctx, stop := context.WithCancel(context.Background())
	c.stop = stop
	c.serving.Go(func() {
		if !c.awaitAddress(ctx) {
			return
		}
		config := server.Config{Admin: c.listener, Console: c.config, Notices: notices, DrainTimeout: time.Second}
		if err := server.Run(ctx, e, config); err != nil {
			fmt.Fprintln(notices, "toolgate: --admin:", err)
		}
	})
	return nil
}

// awaitAddress reports false if ctx ends first.
func (c *localConsole) awaitAddress(ctx context.Context) bool {
	for c.listener == nil {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(takeOverEvery):
			_ = c.listen()
		}
	}
	return true
}

func (c *localConsole) close() {
	c.stop()
	c.serving.Wait()
	if c.listener != nil {
		_ = c.listener.Close()
	}
}
