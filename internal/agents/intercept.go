package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Intercept guards the agents that a wrapper starts by name. It puts a script
// for each ahead of it on PATH, which hands it to guard: a command that
// prepares it afresh, with the folder, arguments and variables of that moment.
func (l *Launch) Intercept(guard []string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder := filepath.Join(l.scratch, "bin")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for _, a := range known {
		path := l.lookPath(a.name)
		if path == "" {
			continue
		}
		script := l.interceptor(append(slices.Clone(guard), path))
		if err := os.WriteFile(filepath.Join(folder, a.name), []byte(script), 0o700); err != nil { //nolint:gosec // it is run
			return err
		}
		l.Env["PATH"] = folder + string(filepath.ListSeparator) + l.earlier["PATH"]
	}
	return nil
}

// interceptor first takes back each variable that is still as this launch set it,
// so that no request is judged twice.
func (l *Launch) interceptor(command []string) string {
	var script strings.Builder
	script.WriteString("#!/bin/sh\n")
	for name, value := range l.Env {
		if value == l.earlier[name] || name == "PATH" {
			continue
		}
		restore := "unset " + name
		if earlier, wasSet := l.earlier[name]; wasSet {
			restore = name + "=" + shellQuote(earlier)
		}
		fmt.Fprintf(&script, "[ \"$%s\" = %s ] && %s\n", name, shellQuote(value), restore)
	}
	script.WriteString("exec")
	for _, word := range command {
		script.WriteString(" " + shellQuote(word))
	}
	script.WriteString(" \"$@\"\n")
	return script.String()
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// WithoutInterceptors returns a PATH without the scripts that Intercept put in scratch.
func WithoutInterceptors(path, scratch string) string {
	return strings.ReplaceAll(path, filepath.Join(scratch, "bin")+string(filepath.ListSeparator), "")
}
