package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"toolgate.example/toolgate/internal/admin"
)

type consoleCommand struct {
	Port      uint16 `placeholder:"PORT" help:"The port on 127.0.0.1 (a free one)."`
	NoBrowser bool   `help:"Print the link, and do not open it."`
}

func (c *consoleCommand) Run() (err error) {
	if !isPersonAtTerminal() {
		return errors.New("only a person, at a terminal outside toolgate run, may open the console; an agent must not answer for its own calls")
	}
	ctx := untilStopped()
	l, err := openLocalStore()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(c.Port)))
	if err != nil {
		return fmt.Errorf("%w; give another --port, or none", err)
	}
	console := admin.NewLocal(l.Engine, listener.Addr().String(), admin.Config{Operator: l.Caller.ID})
	server := &http.Server{Handler: console, ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	go c.offerLinks(console)

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(draining) // a browser's spare connection may outlast it
	return nil
}

// offerLinks gives a link now, and another for each line from the terminal.
func (c *consoleCommand) offerLinks(console *admin.Local) {
	lines := bufio.NewScanner(os.Stdin)
	for asked := true; asked; asked = lines.Scan() {
		link := console.NewLink()
		fmt.Println(link)
		fmt.Fprintf(os.Stderr, "This link opens the console once, within %.0f minutes. Press Enter for another, or Ctrl-C to stop.\n", admin.LinkTime.Minutes())
		if opener := browserCommand(); !c.NoBrowser && opener != nil {
			go openLink(opener, link)
		}
	}
}

// browserCommand is nil where there is no screen.
func browserCommand() []string {
	switch {
	case os.Getenv("BROWSER") != "":
		return []string{os.Getenv("BROWSER")}
	case runtime.GOOS == "darwin":
		return []string{"open"}
	case runtime.GOOS == "windows":
		return []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return []string{"xdg-open"}
	default:
		return nil
	}
}

func openLink(opener []string, link string) {
	browser := exec.Command(opener[0], append(opener[1:], link)...) //nolint:gosec // the user's own browser
	browser.Env = commandEnvironment()
	if err := browser.Run(); err != nil {
		fmt.Fprintf(os.Stderr, "toolgate: no browser could be started (%v); open the link yourself\n", err)
	}
}
