package ledger

import (
	"testing"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/policy/decision"
)

func TestTheScanSkipsOnlyRecordsWhoseAddressItHas(t *testing.T) {
	s, err := store.Open(t.Context(), t.TempDir()+"/toolgate.db", time.Now)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	l := &Ledger{store: s}
	subjects := []decision.Subject{
		{Pack: "p", Tool: "a"},
		{Pack: "q", Tool: "a"},
		{Pack: "p", Tool: "ab"},
		{Pack: "p", Tool: `a"b`},
		{Pack: "p", Tool: `a"c`},
		{Pack: "p", Tool: "a", Caller: `x","tool":"a`},
		{Pack: "p", Tool: "b", Caller: `x","tool":"a`},
		{Pack: "p", Tool: "a", Host: "one", Arguments: []byte(`{"n":1,"pack":"p","caller":"","tool":"a"}`)},
		{Pack: "p", Tool: "a", Host: "one", Path: "/two"},
	}
	err = l.update(t.Context(), "", func(tx *txn) error {
		for i, subject := range subjects {
			name := string(rune('a' + i))
			record := attempt{Attempt: decision.Attempt{ID: name, Subject: subject}}
			save(tx, attemptPrefix+name+"1", record, never)
			save(tx, attemptPrefix+name+"2", record, never)
			record.KeySlots = []string{packWide + name} // which is no old record, and comes first
			save(tx, attemptPrefix+name+"0", record, never)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	byGroup, err := l.scanOldAddresses(t.Context())
	found := 0
	for _, addresses := range byGroup {
		found += len(addresses)
	}
	if err != nil || found != len(subjects) {
		t.Errorf("found %d addresses, want %d: %v", found, len(subjects), err)
	}
}
