package ledger

import (
	"context"
	"time"
)

const sessionPrefix = "session/"

// A Person is someone who has signed in at an OpenID provider. Its JSON is a stored format.
type Person struct {
	Issuer  string   `json:"issuer"`
	Subject string   `json:"subject"`
	Email   string   `json:"email,omitempty"`   // only one that the provider has verified
	Aliases []string `json:"aliases,omitempty"` // other names that may be theirs, which give no right
	Scopes  []string `json:"scopes,omitempty"`
	Groups  []string `json:"groups,omitempty"`
}

// sessionKey is a hash, so that a copy of the store signs nobody in.
func sessionKey(secret string) string { return sessionPrefix + hash(secret) }

// StartSession lets the holder of a secret act as a person, for a time.
func (l *Ledger) StartSession(ctx context.Context, secret string, person *Person, lasts time.Duration) error {
	key := sessionKey(secret)
	return l.update(ctx, key, func(tx *txn) error {
		save(tx, key, person, tx.Now().Add(lasts))
		return nil
	})
}

// Session returns nil if the session has ended, or never began.
func (l *Ledger) Session(ctx context.Context, secret string) (*Person, error) {
	var person *Person
	err := l.view(ctx, func(tx *txn) error {
		person = load[Person](tx, sessionKey(secret))
		return nil
	})
	return person, err
}

// EndSession ends it on every replica.
func (l *Ledger) EndSession(ctx context.Context, secret string) error {
	key := sessionKey(secret)
	return l.update(ctx, key, func(tx *txn) error {
		tx.Delete(key)
		return nil
	})
}
