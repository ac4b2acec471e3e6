package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"toolgate.example/toolgate/internal/server"
)

// startReloads keeps the packs, the certificates and the decision log in step with their files.
func (s *serving) startReloads(ctx context.Context) {
	reloader := &server.Reloader{
		Source:  s.source,
		Engine:  s.engine,
		Metrics: s.sinks.Metrics,
		Notices: s.sinks.Errors,
		AnyHost: s.Listen != "",
		AtRest:  s.packWatch.AtRest,
		Applied: s.afterReload,
	}
	reloader.Begin()
	s.packWatch.Load = reloader.Load
	s.packWatch.Signalled = s.source.Reread
	s.packWatch.Idle = reloader.WarnOfSubfolders
	s.startWatch(ctx, s.packWatch, s.packHangups)
	if s.config.TLS != nil {
		s.startWatch(ctx, s.config.TLS.Watch(s.sinks.Errors), s.tlsHangups)
	}
	go s.reopenLogs()
}

func (s *serving) afterReload() {
	s.adoptPacks()
	if err := s.checkAdmin(s.sinks.Errors); err != nil {
		fmt.Fprintln(s.sinks.Errors, "toolgate: warning:", err)
	}
}

func (s *serving) startWatch(ctx context.Context, watch *server.Watch, signals <-chan os.Signal) {
	if !slices.ContainsFunc(watch.Files(), isPipe) {
		go watch.Run(ctx, s.ReloadInterval, signals)
	}
}

// isPipe finds a file that can be read only once, such as a shell's <(...).
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func (s *serving) reopenLogs() {
	for range s.logsHangups {
		if err := s.sinks.Reopen(); err != nil {
			slog.Error("decisions still go to the file that was open", "error", err)
		}
	}
}
