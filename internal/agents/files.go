package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"
)

// systemRoot is where the paths of administrators' settings start. Tests move it.
var systemRoot = ""

// systemFolder returns the folder of an agent's machine-wide settings.
func systemFolder(linux, macOS, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return systemRoot + macOS
	case "windows":
		return systemRoot + windows
	default:
		return systemRoot + linux
	}
}

func (l *Launch) home() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(l.earlier["HOME"], home)
}

func (l *Launch) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.dir, path)
}

// ancestors returns a folder and those above it, the nearest first.
func ancestors(dir string) []string {
	dirs := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// readSettings returns a file's text without a byte order mark, and nothing if there is no such file.
func readSettings(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))), err
}

// readJSON leaves value as it is if there is no such file.
func readJSON[T any](path string, value *T) error {
	text, err := readSettings(path)
	if err != nil {
		return err
	}
	return parseJSON(path, text, value)
}

// parseJSON allows comments and trailing commas.
func parseJSON[T any](name string, text []byte, value *T) error {
	if len(text) == 0 {
		return nil
	}
	text, err := hujson.Standardize(append(bytes.Clone(text), '\n'))
	if err == nil {
		err = json.Unmarshal(text, value)
	}
	if err != nil {
		return unreadable(name, err)
	}
	return nil
}

func unreadable(name string, err error) error {
	return fmt.Errorf("%s cannot be read, so where it sends traffic is not known; correct it: %w", name, err)
}

// An object is a table of settings, of which toolgate knows only a few.
type object = map[string]any

// merge lays over on base, table by table.
func merge(base, over object) {
	for key, value := range over {
		inner, isObject := value.(object)
		existing, wasObject := base[key].(object)
		if isObject && wasObject {
			merge(existing, inner)
			continue
		}
		base[key] = value
	}
}

// lookup returns the value at a path of keys as text, and whether there is one.
func lookup(table object, keys ...string) (string, bool) {
	for _, key := range keys[:len(keys)-1] {
		table, _ = table[key].(object)
	}
	value := table[keys[len(keys)-1]]
	if value == nil {
		return "", false
	}
	return fmt.Sprint(value), true
}

// A layer is one source of an agent's settings.
type layer struct {
	name     string
	settings object
}

// layers are in order of rank, the lowest first.
type layers []layer

// find returns the setting that wins, and whether any layer has it.
func (all layers) find(keys ...string) (found setting, isSet bool) {
	for _, one := range all {
		value, has := lookup(one.settings, keys...)
		if has {
			found = setting{value, strings.Join(keys, ".") + " in " + one.name}
			isSet = true
		}
	}
	return found, isSet
}

// get is find for a setting that means nothing when it is empty.
func (all layers) get(keys ...string) setting {
	found, _ := all.find(keys...)
	return found
}

func readJSONLayers(paths ...string) (layers, error) {
	all := make(layers, len(paths))
	for i, path := range paths {
		all[i].name = path
		if err := readJSON(path, &all[i].settings); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// firstSet returns the first setting that is not empty, or else the last.
func firstSet(settings ...setting) setting {
	for _, s := range settings {
		if s.value != "" {
			return s
		}
	}
	return settings[len(settings)-1]
}

var dotenvLine = regexp.MustCompile("(?m)^[ \t]*(?:export[ \t]+)?(\\w+)[ \t]*[=:][ \t]*(?:\"([^\"]*)\"|'([^']*)'|`([^`]*)`|([^#\r\n]*))")

// parseDotenv skips the lines that it cannot read, as the agents do.
func parseDotenv(text string) object {
	variables := object{}
	for _, match := range dotenvLine.FindAllStringSubmatch(strings.TrimPrefix(text, "\ufeff"), -1) {
		variables[match[1]] = strings.TrimSpace(cmp.Or(match[2:]...))
	}
	return variables
}
