// Package packfile turns a YAML or JSON file into typed settings. It collects
// every problem with its position, and never stops at the first.
package packfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"toolgate.example/toolgate/internal/preset"
)

const maxFileSize = 64 << 20

// A Position is a place in a file. Lines and columns count from 1.
type Position struct {
	File         string
	Line, Column int
}

// Rule names the position for callers, who should not learn the server's paths.
func (p Position) Rule() string { return filepath.Base(p.File) + ":" + strconv.Itoa(p.Line) }

// A Problem is an error or a warning.
type Problem struct {
	Position
	Message string
	Warning bool
}

func (p Problem) String() string {
	message := p.Message
	if p.Warning {
		message = "warning: " + message
	}
	return fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, message)
}

// A File is a pack, or its tests, being loaded.
type File struct {
	Path     string
	Root     *Node // nil if the text could not be parsed
	Empty    bool  // there was nothing to parse
	Problems []Problem
	Sources  []string // the file itself and those that it refers to
	Stamps   []Stamp  // of the Sources

	digest hash.Hash
	beside map[string][]byte // the JSON of the files that it refers to, by name
}

// Open parses a file or a preset. It fails only if the file cannot be read.
func Open(path string) (*File, error) {
	f := &File{Path: path, digest: sha256.New(), beside: map[string][]byte{}}
	data, err := f.read(path)
	if err != nil {
		return nil, err
	}
	f.Root = f.parse(data)
	return f, nil
}

// HasErrors reports whether any of the Problems is more than a warning.
func (f *File) HasErrors() bool {
	return slices.ContainsFunc(f.Problems, func(p Problem) bool { return !p.Warning })
}

// read returns a file's bytes, and adds it to the Sources and the digest.
func (f *File) read(path string) ([]byte, error) {
	f.Sources = append(f.Sources, path)
	data, stamp, err := readStamped(path)
	f.Stamps = append(f.Stamps, stamp)
	f.digest.Write(data)
	return data, err
}

func open(path string) (fs.File, error) {
	if preset.Is(path) {
		return preset.Open(path)
	}
	return os.Open(path)
}

// pathOf finds a file that this one names.
func (f *File) pathOf(name string) string {
	switch {
	case filepath.IsAbs(name):
		return name
	case preset.Is(f.Path):
		return preset.Beside(f.Path, name)
	}
	return preset.Join(filepath.Dir(f.Path), name)
}

// ReadBeside returns the bytes of a file that this one names.
func (f *File) ReadBeside(name string) ([]byte, error) { return f.read(f.pathOf(name)) }

// JSONBeside returns, as JSON, a YAML or JSON file that the pack names.
func (f *File) JSONBeside(name string) ([]byte, error) {
	if document, read := f.beside[name]; read {
		return document, nil
	}
	other := File{Path: f.pathOf(name)}
	data, err := f.read(other.Path)
	if err != nil {
		return nil, err
	}
	root := other.parse(data)
	if len(other.Problems) > 0 {
		return nil, errors.New(other.Problems[0].String())
	}
	f.beside[name] = root.JSON()
	return f.beside[name], nil
}

// Digest identifies the content of all the Sources.
func (f *File) Digest() string { return "sha256:" + hex.EncodeToString(f.digest.Sum(nil)) }

// Errorf records an error.
func (f *File) Errorf(at Position, format string, args ...any) {
	f.Problems = append(f.Problems, Problem{at, fmt.Sprintf(format, args...), false})
}

// Warnf records something that is legal but probably wrong.
func (f *File) Warnf(at Position, format string, args ...any) {
	f.Problems = append(f.Problems, Problem{at, fmt.Sprintf(format, args...), true})
}
