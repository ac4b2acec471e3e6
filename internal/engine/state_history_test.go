package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

func TestAHistoryBesideAFileIsRefusedAndCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	_, err := New(nil, Options{Store: filepath.Join(dir, "store.db"), History: HistoryOptions{Address: filepath.Join(dir, "history.db")}})
	if err == nil || !strings.Contains(err.Error(), "only for a Valkey") {
		t.Errorf("got %v", err)
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) > 0 {
		t.Errorf("it left %v, %v", files, err)
	}
}

func TestABatchedRowHasNoReasonOfAPerson(t *testing.T) {
	var item string
	var s state
	s.opened.Store(&openHistory{add: func(row history.Row) { item = string(row.Item) }})
	var event audit.Event
	event.Verdict = decision.Block
	event.Findings = []decision.Finding{{Code: decision.ApprovalDenied, Message: "refused (private)"}}
	s.record(&event)
	if !strings.Contains(item, "approval_denied") || strings.Contains(item, "private") {
		t.Errorf("the item is %s", item)
	}
	if message := event.Findings[0].Message; message != "refused (private)" {
		t.Errorf("the event's own message became %q", message)
	}
}
