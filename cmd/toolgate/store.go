package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"toolgate.example/toolgate/internal/store"
)

type storeCommand struct {
	Copy copyStore `cmd:"" help:"Copy a store to a new one of any kind. Stop every toolgate that uses it first."`
}

type copyStore struct {
	From        string `arg:"" help:"A file, a postgres://, redis:// or rediss:// URL, or env:NAME for a variable that holds one."`
	To          string `arg:"" help:"The same, for a place that holds no store yet."`
	FromHistory string `placeholder:"FILE|URL" help:"Where the history is, if it is kept apart, as with Valkey."`
}

func (c *copyStore) Run() error {
	if c.From == "" || c.To == "" {
		return errors.New("FROM or TO is empty; give a file, a URL or env:NAME")
	}
	from, fromErr := storeAddress(c.From)
	to, toErr := storeAddress(c.To)
	historyFrom, historyErr := storeAddress(c.FromHistory)
	if err := errors.Join(fromErr, toErr, historyErr); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	copied, err := store.Copy(ctx, from, to, historyFrom)
	if err != nil {
		return err
	}
	fmt.Printf("Copied the store. Entries: %d. Rows of history: %d.\n", copied.Entries, copied.HistoryRows)
	if copied.IsHistoryLeft {
		fmt.Println("Valkey holds no history. To go on with this one, name its present place in serve's --history.")
	}
	return nil
}

// storeAddress reads env:NAME from the environment, where other users cannot see a password.
func storeAddress(argument string) (string, error) {
	name, isVariable := strings.CutPrefix(argument, "env:")
	if !isVariable {
		return argument, nil
	}
	if strings.ContainsAny(name, ":/") { // a shell has put the URL, and so its password, in the name's place
		return "", errors.New("write env:NAME with the variable's name, and no $")
	}
	address := os.Getenv(name)
	if address == "" {
		return "", fmt.Errorf("the variable %q is empty or not exported", name)
	}
	return address, nil
}
