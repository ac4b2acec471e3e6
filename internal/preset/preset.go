// Package preset reads the files that are built into toolgate: the example
// packs, and the Envoy configurations.
//
// The path of a built-in pack is preset:NAME, and that of a file beside it is
// preset:NAME/FILE. Such a path never reaches the disk, so nothing in the
// working folder can stand in for a preset.
package preset

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"toolgate.example/toolgate/examples"
)

// Prefix starts the path of a preset.
const Prefix = "preset:"

const packFile = "pack.yaml"

// Is reports whether a path is that of a preset, or of a file beside one.
func Is(path string) bool { return strings.HasPrefix(path, Prefix) }

// Join is [filepath.Join] for a file on disk: it keeps the "./" that tells such
// a path from a preset's.
func Join(folder, file string) string {
	joined := filepath.Join(folder, file)
	if Is(joined) {
		return "./" + joined
	}
	return joined
}

// Names lists the presets, without the Prefix.
func Names() []string {
	names, _ := fs.Glob(examples.Files, "*/"+packFile) // the pattern is valid
	for i, file := range names {
		names[i] = path.Dir(file)
	}
	return names
}

// Open opens a preset, or a file beside one.
func Open(presetPath string) (fs.File, error) {
	name, file, _ := strings.Cut(strings.TrimPrefix(presetPath, Prefix), "/")
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("there is no preset %q; the presets are %s", name, strings.Join(Names(), ", "))
	}
	return examples.Files.Open(name + "/" + cmp.Or(file, packFile))
}

// Beside returns the path of a file in the same preset as presetPath.
func Beside(presetPath, file string) string {
	preset, _, _ := strings.Cut(presetPath, "/")
	return preset + "/" + path.Clean(file)
}
