package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/server"
	"toolgate.example/toolgate/internal/store"
)

const historyOpenTimeout = 20 * time.Second

// chooseSource lets a flag win over a variable. Of two variables, the server's wins.
func (c *historyCommand) chooseSource() error {
	isStoreFlag := c.Store != "" && c.Store != os.Getenv("TOOLGATE_STORE")
	isAdminFlag := c.Admin != "" && c.Admin != os.Getenv("TOOLGATE_ADMIN")
	if isStoreFlag && isAdminFlag {
		return errors.New("give --admin or --store, and not both")
	}
	if isStoreFlag || c.Admin == "" {
		c.historyStore = c.Store
	}
	return nil
}

// historySource names what the history was read from.
func (f *adminFlags) historySource() string {
	switch {
	case f.historyStore != "":
		return store.Describe(f.historyStore)
	case f.Admin != "":
		return "the server at " + f.Admin
	}
	folder, _ := makeStateFolder() // its store has just been read
	return filepath.Join(folder, localStore) + ", the store of your run and stdio"
}

// openHistoryClient serves a store's history to this process alone. The engine
// does not get the store, since it would prune that by the default limits.
func openHistoryClient(address string) (client *admin.Client, closeClient func(), err error) {
	if os.Getenv(guardedVariable) != "" {
		return nil, nil, errHistoryUnderRun
	}
	packs, err := server.LoadReady(&pack.Source{Paths: []string{idlePack}})
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), historyOpenTimeout)
	defer cancel()
	reader, closeStore, err := store.ReadHistory(ctx, address)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the history of %s: %w", store.Describe(address), err)
	}
	e, err := engine.New(packs, engine.Options{History: engine.HistoryOptions{Reader: reader}})
	if err != nil {
		return nil, nil, errors.Join(err, closeStore())
	}
	return privateClient(e, func() error { return errors.Join(e.Close(), closeStore()) })
}
