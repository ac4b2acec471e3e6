package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/policy/decision"
)

// The first release gave keys and approvals slots at their own address alone.
// Pack-wide slots cannot be derived from those records, but their addresses can
// be read. So a store is scanned once, and a claim then tries those addresses too.

const (
	addressesPrefix = "addresses/"
	// upgradedKey marks a store as scanned. It says whether there were old records.
	upgradedKey = "upgraded/addresses"
	// maxOldAddresses bounds the slots that one claim tries.
	maxOldAddresses = 64
	groupsPerWrite  = 256
)

// An upgrade is what a process knows of that scan.
type upgrade struct {
	hasOldRecords atomic.Pointer[bool] // nil until it is known
	running       singleflight.Group
}

// Upgrade scans the store, unless that has been done. The scan goes on if ctx
// ends, since a large store takes longer than a check may.
func (l *Ledger) Upgrade(ctx context.Context) error {
	if l.upgrade.hasOldRecords.Load() != nil {
		return nil
	}
	done := l.upgrade.running.DoChan("", func() (any, error) { return nil, l.runUpgrade(context.WithoutCancel(ctx)) })
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// afterUpgrade returns a copy of a claim that is ready for a transaction.
func (l *Ledger) afterUpgrade(ctx context.Context, claim *Claim) (*Claim, error) {
	c := *claim
	if len(c.Keys) == 0 && c.Approval == nil {
		return &c, nil
	}
	if err := l.Upgrade(ctx); err != nil {
		return nil, err
	}
	c.hasOldRecords = *l.upgrade.hasOldRecords.Load()
	return &c, nil
}

func (l *Ledger) runUpgrade(ctx context.Context) error {
	var hasOldRecords *bool
	err := l.view(ctx, func(tx *txn) error {
		hasOldRecords = load[bool](tx, upgradedKey)
		return nil
	})
	if err != nil {
		return err
	}
	if hasOldRecords != nil {
		l.upgrade.hasOldRecords.Store(hasOldRecords)
		return nil
	}

	byGroup, err := l.scanOldAddresses(ctx)
	switch {
	case errors.Is(err, store.ErrScanForbidden):
		slog.Warn("keys and denials from before the upgrade hold only at their own host and path", "error", err)
	case err != nil:
		return err
	default:
		if err := l.saveOldAddresses(ctx, byGroup); err != nil {
			return err
		}
	}
	l.upgrade.hasOldRecords.Store(new(len(byGroup) > 0))
	return nil
}

// A scannedRecord is what the scan reads of an attempt or an approval.
type scannedRecord struct {
	decision.Subject
	SameAs     string   `json:"same_as"`
	KeySlots   []string `json:"key_slots"`
	DeniedSlot string   `json:"denied_slot"`
}

func (r *scannedRecord) isOld() bool {
	isPackWide := func(slot string) bool { return strings.HasPrefix(slot, packWide) }
	return r.SameAs == "" && r.DeniedSlot == "" && !slices.ContainsFunc(r.KeySlots, isPackWide)
}

// subjectText is the part of a record from its pack to its tool, with its address and caller
// in between, or nil. Most records repeat that of an earlier one, and then need no decoding.
func subjectText(record []byte) []byte {
	// A quote inside a string is escaped, so these find only names of members.
	before, rest, _ := bytes.Cut(record, []byte(`,"pack":"`))
	_, tool, hasTool := bytes.Cut(rest, []byte(`,"tool":"`))
	end := bytes.IndexByte(tool, '"')
	isNested := bytes.LastIndexByte(before, '{') > 0
	if !hasTool || isNested || end < 0 || bytes.IndexByte(tool[:end], '\\') >= 0 {
		return nil
	}
	return rest[:len(rest)-len(tool)+end]
}

func (l *Ledger) scanOldAddresses(ctx context.Context) (map[string][]address, error) {
	byGroup := map[string][]address{}
	leftOut := 0
	noted := map[string]bool{} // by subjectText
	visit := func(item store.Item) {
		subject := subjectText(item.Value)
		if noted[string(subject)] {
			return
		}
		var record scannedRecord
		// A damaged record fails the calls that read it, and should not fail all others.
		if err := json.Unmarshal(item.Value, &record); err != nil || !record.isOld() {
			return
		}
		group := groupOf(&record.Subject)
		at := addressOf(&record.Subject)
		switch {
		case slices.Contains(byGroup[group], at):
		case len(byGroup[group]) == maxOldAddresses:
			leftOut++
			return
		default:
			byGroup[group] = append(byGroup[group], at)
		}
		if subject != nil {
			noted[string(subject)] = true
		}
	}
	for _, prefix := range []string{attemptPrefix, approvalPrefix} {
		if err := store.Scan(ctx, l.store, prefix, visit); err != nil {
			return nil, err
		}
	}
	if leftOut > 0 {
		slog.Warn("a caller used a tool at very many addresses before the upgrade, so some records hold only at their own", "records", leftOut)
	}
	return byGroup, nil
}

// saveOldAddresses marks the store last, so a scan that is cut short is repeated.
func (l *Ledger) saveOldAddresses(ctx context.Context, byGroup map[string][]address) error {
	for groups := range slices.Chunk(slices.Collect(maps.Keys(byGroup)), groupsPerWrite) {
		err := l.update(ctx, upgradedKey, func(tx *txn) error {
			for _, group := range groups {
				save(tx, addressesPrefix+group, byGroup[group], never)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return l.update(ctx, upgradedKey, func(tx *txn) error {
		save(tx, upgradedKey, len(byGroup) > 0, never)
		return nil
	})
}

// oldAddresses are those at which the claim's group has records with no pack-wide slots.
func (c *Claim) oldAddresses(tx *txn) []address {
	if !c.hasOldRecords {
		return nil
	}
	return loadList[address](tx, addressesPrefix+groupOf(&c.Subject))
}
