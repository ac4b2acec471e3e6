package store

// Prefetch says that tx is about to get some keys, so that a server can be asked
// for all of them in one round trip. The keys count as read.
func Prefetch(tx Tx, keys ...string) {
	if diverted, isDiverted := tx.(*divertingTx); isDiverted {
		tx = diverted.Tx
	}
	t, isUpdate := tx.(*transaction)
	if !isUpdate {
		return
	}
	if s, isRemote := t.source.(interface{ prefetch(keys []string) }); isRemote {
		s.prefetch(keys)
	}
}

// prefetch leaves a failure in the session, for the next read to return.
func (s *session) prefetch(keys []string) {
	var names []string
	for _, key := range keys {
		if _, known := s.reads[entryPrefix+key]; !known {
			names = append(names, entryPrefix+key)
		}
	}
	if len(names) == 0 {
		return
	}
	if s.id == "" {
		s.begin(names...)
		return
	}
	for i, value := range s.values(names...) {
		s.reads[names[i]] = value
	}
}
