package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// profileVariable tells a toolgate built with `-tags profile` where to write its CPU profile.
const profileVariable = "CPU_PROFILE_PREFIX"

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// profileAs names the profiles of the servers that start from now on.
func (b *bench) profileAs(what string) error {
	if b.profileDir == "" {
		return nil
	}
	name := strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(what), "-"), "-")
	return errors.Join(os.MkdirAll(b.profileDir, 0o750), os.Setenv(profileVariable, filepath.Join(b.profileDir, name)))
}

// finishProfile has a process that is being profiled write the rest, and end. It leaves any other alone.
func finishProfile(p *os.Process, exited <-chan struct{}) error {
	prefix := os.Getenv(profileVariable)
	if prefix == "" {
		return nil
	}
	if _, err := os.Stat(fmt.Sprintf("%s.%d.pprof", prefix, p.Pid)); err != nil { //nolint:gosec // The user chooses the folder.
		return nil //nolint:nilerr // This process is not profiled.
	}
	if err := p.Signal(syscall.SIGALRM); err != nil {
		return err
	}
	select {
	case <-exited:
		return nil
	case <-time.After(patience):
		return errors.New("the profile was not finished")
	}
}
