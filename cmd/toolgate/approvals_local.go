package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/term"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/engine"
)

// guardedVariable is set for the command of a run, and so for all that an agent starts.
const guardedVariable = "UNDER_TOOLGATE_RUN"

// idlePack is for an engine that judges nothing, since each needs a pack.
const idlePack = "preset:coding-agent"

var errHistoryUnderRun = errors.New("the history is not for an agent to read; run this outside toolgate run")

func isPersonAtTerminal() bool {
	return os.Getenv(guardedVariable) == "" && term.IsTerminal(int(os.Stdin.Fd()))
}

// openLocalStore opens the store of the user's run and stdio, to answer what they have asked.
func openLocalStore() (*local, error) {
	return openLocal(localConfig{Packs: []string{idlePack}, IsQuiet: true, OnlyAnswers: true})
}

// openLocalClient serves the admin API to this process alone, on the store of the
// user's run and stdio. A command that can answer needs a person at a terminal,
// so that an agent does not answer for its own call.
func openLocalClient(canAnswer bool) (client *admin.Client, closeClient func(), err error) {
	if canAnswer && !isPersonAtTerminal() {
		return nil, nil, errors.New("missing flags: --admin=ADDRESS|URL; only a person, at a terminal outside toolgate run, may leave it out")
	}
	if os.Getenv(guardedVariable) != "" {
		return nil, nil, errHistoryUnderRun
	}
	l, err := openLocalStore()
	if err != nil {
		return nil, nil, err
	}
	return privateClient(l.Engine, l.Close)
}

// privateClient serves an engine's admin API under a token that only the client has.
func privateClient(e *engine.Engine, closeEngine func() error) (client *admin.Client, closeClient func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, errors.Join(err, closeEngine())
	}
	config := admin.Config{Token: rand.Text() + rand.Text(), URL: &url.URL{Scheme: "http", Host: listener.Addr().String()}}
	server := &http.Server{Handler: admin.NewHandler(e, config), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // the client's call reports a failure
	closeClient = func() {
		if err := errors.Join(server.Close(), closeEngine()); err != nil {
			fmt.Fprintln(os.Stderr, "toolgate:", err)
		}
	}
	client, err = admin.NewClient(config.URL.Host, config.Token, nil)
	return client, closeClient, err
}

// whereToAnswer tells the user of run or stdio where approvals are answered.
func (l *local) whereToAnswer() string {
	if l.ConsoleURL != "" {
		return "at " + l.ConsoleURL
	}
	return "in another terminal, with: toolgate approvals, or toolgate console"
}

// announceWait tells the user why the agent stands still.
func (l *local) announceWait(approvalID string) {
	fmt.Fprintf(os.Stderr, "\r\ntoolgate: a call waits for your approval (%s); answer %s\r\n", approvalID, l.whereToAnswer())
}
