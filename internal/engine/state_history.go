package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/policy/decision"
)

// HistoryOptions configure the history, which is kept whenever the store is open.
type HistoryOptions struct {
	// Reader, if it is set, is the history that people are shown, in place of the engine's own.
	Reader history.Reader
	history.Limits
	// Address is a file or a PostgreSQL URL, for a store that holds no history itself.
	Address string
	// IsAlwaysKept opens the store even if no pack keeps state. If that fails, the engine does without.
	IsAlwaysKept bool
}

// check needs no store, so that a start which is refused creates none.
func (o *HistoryOptions) check(storeAddress string) error {
	switch {
	case o.Address == "":
		return nil
	case !store.IsValkey(storeAddress):
		return errors.New("--history is only for a Valkey store, and this store holds its own history; leave the flag out")
	case store.IsValkey(o.Address):
		return errors.New("--history takes a file or a postgres:// URL, since Valkey cannot hold a history")
	default:
		return nil
	}
}

// An openHistory is where rows go, and where they are read.
type openHistory struct {
	history.Reader
	add   func(history.Row)
	close func() error
}

// startHistory opens the store at the start, if the history alone asks for that.
func (s *state) startHistory() error {
	if s.historyOptions.Address != "" {
		return s.open()
	}
	// Other replicas show what this one writes to PostgreSQL.
	if !s.historyOptions.IsAlwaysKept && !store.IsPostgres(s.address) {
		return nil
	}
	if err := s.open(); err != nil {
		s.noHistory = fmt.Errorf("no history is kept, since the store cannot be opened: %w", err)
		slog.Warn(s.noHistory.Error())
	}
	return nil
}

// attachHistory starts the history of a store, and returns the store as the ledger is to use it.
func (s *state) attachHistory(ctx context.Context, opened store.Store) (store.Store, error) {
	own := store.History(opened)
	address := s.historyOptions.Address
	switch {
	case own != nil:
		s.keepHistory(own)
		return opened, nil
	case address == "":
		s.opened.Store(&openHistory{Reader: history.None{}})
		return opened, nil
	}
	apart, err := store.OpenForHistory(ctx, address, s.now)
	if err != nil {
		return nil, fmt.Errorf("--history: %w", err)
	}
	writer := history.NewSpoolingWriter(store.History(apart), store.Spool(opened), s.historyOptions.Limits, s.now)
	s.useWriter(writer, apart.Close)
	return store.RecordingTo(opened, writer), nil
}

func (s *state) keepHistory(log history.Log) {
	leaveOpen := func() error { return nil } // it closes with the store
	if memory, isInMemory := log.(*history.Memory); isInMemory {
		s.opened.Store(&openHistory{Reader: memory, add: memory.Add, close: leaveOpen})
		return
	}
	s.useWriter(history.NewWriter(log, s.historyOptions.Limits, s.now), leaveOpen)
}

func (s *state) useWriter(writer *history.Writer, closeLog func() error) {
	s.opened.Store(&openHistory{Reader: writer, add: writer.Add, close: func() error {
		writer.Close()
		return closeLog()
	}})
}

func (s *state) keepsHistory() bool {
	opened := s.opened.Load()
	return opened != nil && opened.add != nil
}

// record batches an event's row, unless the history has no use for it or has it already.
func (s *state) record(event *audit.Event) {
	if !s.keepsHistory() || event.IsRecorded || !event.IsHistoric() {
		return
	}
	public := *event
	public.Findings = withoutReasons(event.Findings)
	row := public.Row(nil, "")
	row.IsBatched = true
	s.opened.Load().add(row)
}

// withoutReasons drops a person's reason from each denial. The row of a whole
// turn is shown by its tools, so also to people who may not read the approval.
func withoutReasons(findings []decision.Finding) []decision.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		if findings[i].Code == decision.ApprovalDenied {
			findings[i].Message = "a person has refused this call; the story of its approval says why"
		}
	}
	return findings
}

// history returns the reader, which is empty while the store is not open.
func (s *state) history() history.Reader {
	if opened := s.opened.Load(); opened != nil {
		return opened.Reader
	}
	if s.noHistory != nil {
		return history.None{Cause: s.noHistory}
	}
	return &history.Memory{}
}

func (s *state) closeHistory() error {
	if !s.keepsHistory() {
		return nil
	}
	return s.opened.Load().close()
}
