package store

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
)

// A guard notices that another program has removed, replaced or cut an open
// store's files. SQLite would go on, and acknowledge writes that nobody can read again.
type guard struct {
	path string
	main *os.File
	// flushed is a generation that is known to be on disk in the main file.
	flushed atomic.Int64

	mu     sync.Mutex
	id     string
	opened map[string]os.FileInfo // by path
	head   fileHead
	// What the main file had at the last check that it passed.
	generation int64
	size       int64
}

func newGuard(path string) (*guard, error) {
	main, err := os.OpenFile(path, os.O_RDWR, 0) //nolint:gosec // the operator names the store
	if err != nil {
		return nil, err
	}
	return &guard{path: path, main: main, opened: map[string]os.FileInfo{}}, nil
}

// check compares the files with what the first check found.
func (g *guard) check() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	size, err := g.stat(g.path)
	if err != nil {
		return err
	}
	if err := g.head.read(g.main); err != nil {
		return err
	}
	// A checkpoint writes the new size into the head first, and then shrinks or grows the file.
	if size == 0 || size < min(g.size, g.head.size()) {
		return errCutShort
	}
	generation := g.head.generation(g.id)
	if generation < g.generation {
		return errReplaced
	}
	if err := g.head.check(); err != nil {
		return err
	}
	g.size = size
	g.generation = generation
	if _, err := g.stat(g.path + walSuffix); err != nil {
		return err
	}
	size, err = g.stat(g.path + shmSuffix)
	if err == nil && size == 0 {
		return errCutShort
	}
	return err
}

// stat returns the size of a file that is still the same.
func (g *guard) stat(path string) (int64, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, errRemoved
	case err != nil:
		return 0, err
	case g.opened[path] == nil:
		g.opened[path] = info
	case !os.SameFile(info, g.opened[path]):
		return 0, errReplaced
	}
	return info.Size(), nil
}

// flush puts on disk what checkpoints have written to the main file.
func (g *guard) flush() error {
	var head fileHead
	if err := head.read(g.main); err != nil {
		return err
	}
	if err := g.main.Sync(); err != nil {
		return err
	}
	g.flushed.Store(head.generation(g.storeID()))
	return nil
}

func (g *guard) storeID() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.id
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
