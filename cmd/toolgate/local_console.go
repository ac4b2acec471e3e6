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
	"syscall"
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
		config:  admin.Config{Token: adminToken(), Recent: new(admin.Recent)},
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

// listenOrShare returns the console's URL, whichever process serves it.
func (c *localConsole) listenOrShare() (string, error) {
	err := c.listen()
	if err == nil {
		return listenerURL(c.listener, false), nil
	}
	if !errors.Is(err, syscall.EADDRINUSE) || !c.isMarked() {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "toolgate: another toolgate of yours serves approvals on %s; this one takes over when it ends\n", c.address)
	address, err := net.ResolveTCPAddr("tcp", c.address)
	if err != nil {
		return "", err
	}
	return "http://" + reachableAt(address), nil
}

// isMarked waits a little, since a process that has just got the address may not have marked it yet.
func (c *localConsole) isMarked() bool {
	for range 10 {
		if _, err := os.Stat(c.marker); err == nil {
			return true
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false
}

func (c *localConsole) listen() error {
	listener, err := server.Listen("admin", c.address)
	if err != nil {
		return err
	}
	c.listener = listener
	_ = os.WriteFile(c.marker, nil, 0o600) // without it, the next process says that the address is in use
	return nil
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
		_ = os.Remove(c.marker)
		_ = c.listener.Close()
	}
}
