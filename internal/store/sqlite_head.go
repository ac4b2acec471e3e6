package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	errUnfitEmpty    = unfitError("its file is empty, and is left as it is: restore a copy, or remove the file to start a new store")
	errUnfitCutShort = unfitError("it is cut short, and is left as it is: restore a whole copy")
	errUnfitDamaged  = unfitError("it is damaged, and is left as it is: restore a copy")
)

var (
	sqliteMagic = []byte("SQLite format 3\x00")
	// boltMagic follows the 16 bytes that start a page.
	boltMagic = binary.NativeEndian.AppendUint32(nil, 0xED0CDAED)
)

// A fileHead is a file's first pages, read past SQLite, whose cache and log
// would hide what another program has done to the file.
type fileHead [3 * pageSize]byte

func (h *fileHead) read(f *os.File) error {
	n, err := f.ReadAt(h[:], 0)
	clear(h[n:])
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (h *fileHead) number(offset int) int64 { return int64(binary.BigEndian.Uint32(h[offset:])) }

// size is what the file measures once the last checkpoint is done.
func (h *fileHead) size() int64 { return h.number(28) * int64(binary.BigEndian.Uint16(h[16:])) }

// generation follows the id in the table toolgate. It is -1 in the head of another store.
func (h *fileHead) generation(id string) int64 {
	_, rest, _ := bytes.Cut(h[:], []byte(id))
	return decodeGeneration(rest)
}

// A generation is stored in eight bytes, so that its row never moves.
func encodeGeneration(n int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) } //nolint:gosec // it is not negative

func decodeGeneration(stored []byte) int64 {
	if len(stored) < 8 {
		return -1
	}
	return int64(binary.BigEndian.Uint64(stored)) //nolint:gosec // it was an int64
}

func (h *fileHead) isBolt() bool { return bytes.HasPrefix(h[16:], boltMagic) }

// check refuses what is not a store of this format.
func (h *fileHead) check() error {
	if !bytes.HasPrefix(h[:], sqliteMagic) || h.number(68) != applicationID {
		return errForeign
	}
	return checkFileFormat(h.number(60))
}

func checkFileFormat(found int64) error {
	if found == fileFormat {
		return nil
	}
	return unfitError(fmt.Sprintf(
		`it has format "%d" and this toolgate knows only formats 1 and %d, so it is left as it is: run the toolgate that wrote it`,
		found, fileFormat))
}

// inspect refuses a file that is not ours before anything can write to it, or beside it.
func inspect(path string) (isBolt bool, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false, err
	case !info.Mode().IsRegular():
		return false, unfitError("it is not a file: name a file, in a folder that exists")
	case info.Size() == 0:
		return false, errUnfitEmpty
	}
	f, err := os.Open(path) //nolint:gosec // the operator names the store
	if err != nil {
		return false, err
	}
	defer f.Close()
	var head fileHead
	if err := head.read(f); err != nil {
		return false, err
	}
	if head.isBolt() {
		return true, nil
	}
	return false, head.check()
}
