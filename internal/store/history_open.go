package store

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"

	"toolgate.example/toolgate/internal/history"
)

// ReadHistory opens the history of a store that exists. It creates, migrates and prunes nothing.
func ReadHistory(ctx context.Context, address string) (reader history.Reader, closeStore func() error, err error) {
	if IsValkey(address) {
		return nil, nil, errors.New("a Valkey holds no history: name what serve has as its --history")
	}
	o, err := openOriginal(ctx, address)
	if err != nil {
		return nil, nil, err
	}
	if o.history == nil {
		return nil, nil, errors.Join(errors.New("it has format 1, which holds no history"), o.close())
	}
	return o.history, o.close, nil
}

// Describe names a store, without the credentials that its address may have.
func Describe(address string) string {
	if !isURL(address) {
		if path, err := filepath.Abs(address); err == nil {
			return path
		}
		return address
	}
	parsed, err := url.Parse(address)
	if err != nil || spillsPassword(address) {
		return "the store's URL"
	}
	return parsed.Scheme + "://" + parsed.Host + parsed.Path
}
