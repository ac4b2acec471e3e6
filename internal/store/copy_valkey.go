package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// copying stands where a header has its format, until a copy is whole. Earlier releases refuse that too.
const copying = "copying"

const errCopying = unfitError("a copy to it is under way or was cut short: let that finish, or flush it and copy again")

func valkeyOriginal(ctx context.Context, address string) (*original, error) {
	client, err := newClient(address)
	if err != nil {
		return nil, err
	}
	header, err := client.Get(ctx, headerName).Result()
	if errors.Is(err, redis.Nil) {
		err = errMissing
	}
	var id string
	if err == nil {
		id, err = storeID(header)
	}
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	entries := func(visit func(string, entry) error) error {
		if err := eachInValkey(ctx, client, visit); err != nil {
			return err
		}
		if client.Get(ctx, headerName).Val() != header {
			return errFlushed
		}
		return nil
	}
	return &original{id: id, entries: entries, close: client.Close}, nil
}

// eachInValkey may visit an entry twice.
func eachInValkey(ctx context.Context, client *redis.Client, visit func(key string, e entry) error) error {
	names := client.Scan(ctx, 0, entryPrefix+"*", 1000).Iterator()
	var batch []string
	for name := range names.Vals(ctx) {
		batch = append(batch, name)
		if len(batch) < scanStep {
			continue
		}
		if err := visitWithExpiries(ctx, client, batch, visit); err != nil {
			return err
		}
		batch = nil
	}
	if err := names.Err(); err != nil {
		return err
	}
	return visitWithExpiries(ctx, client, batch, visit)
}

func visitWithExpiries(ctx context.Context, client *redis.Client, names []string, visit func(key string, e entry) error) error {
	pipe := client.Pipeline()
	expiries := make([]*redis.Cmd, len(names))
	values := make([]*redis.StringCmd, len(names))
	for i, name := range names {
		expiries[i] = pipe.Do(ctx, "PEXPIRETIME", name)
		values[i] = pipe.Get(ctx, name)
	}
	_, _ = pipe.Exec(ctx) // each command has its own error
	for i, name := range names {
		value, valueErr := values[i].Bytes()
		if errors.Is(valueErr, redis.Nil) { // it has expired since the scan
			continue
		}
		millis, err := expiries[i].Int64()
		if err != nil || valueErr != nil {
			return errors.Join(err, valueErr)
		}
		e := entry{value: value}
		if millis > 0 {
			e.expires = time.UnixMilli(millis)
		}
		if err := visit(strings.TrimPrefix(name, entryPrefix), e); err != nil {
			return err
		}
	}
	return nil
}

// copyToValkey has no transaction that is large enough, so it writes the true header last.
func copyToValkey(ctx context.Context, o *original, address string) error {
	client, err := newClient(address)
	if err != nil {
		return err
	}
	defer client.Close()
	mark := "toolgate " + copying + " " + rand.Text()
	if err := claimValkey(ctx, client, mark); err != nil {
		return err
	}
	err = o.eachBatch(func(entries map[string]entry) error {
		s := &session{ctx: ctx, client: client, id: o.id, reads: map[string]string{headerName: mark}}
		held, err := s.commit(entries)
		if err == nil && !held {
			return errFlushed
		}
		return err
	})
	if err == nil {
		err = finishScript.Run(ctx, client, []string{headerName}, mark, headerOf(o.id)).Err()
	}
	if err != nil {
		return fmt.Errorf("%w; flush the target before you copy again", err)
	}
	o.copied.IsHistoryLeft = o.history != nil
	return nil
}

// KEYS: the header. ARGV: the copy's mark, and the header that replaces it.
var finishScript = redis.NewScript(`
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return redis.error_reply('ERR it was flushed during the copy') end
return redis.call('SET', KEYS[1], ARGV[2])
`)

// claimValkey marks a database that holds nothing of toolgate's.
func claimValkey(ctx context.Context, client *redis.Client, mark string) error {
	if strings.HasPrefix(client.Get(ctx, headerName).Val(), "toolgate "+copying+" ") {
		return errCopying
	}
	names := client.Scan(ctx, 0, prefix+"*", 1000).Iterator()
	for range names.Vals(ctx) {
		return errExists
	}
	if err := names.Err(); err != nil {
		return err
	}
	err := client.SetArgs(ctx, headerName, mark, redis.SetArgs{Mode: "NX"}).Err()
	if errors.Is(err, redis.Nil) {
		return errExists
	}
	return err
}
