package store

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const commandTimeout = 2 * time.Second

// go-redis would print a line of its own for each failure that it also returns.
var silenceClient = sync.OnceFunc(logging.Disable)

func newClient(address string) (*redis.Client, error) {
	options, err := redis.ParseURL(address)
	// The parser's error may quote the password, and a # in one would cut the URL short.
	if err != nil || options.Network != "tcp" || strings.Contains(address, "#") || !strings.Contains(address, "://") {
		return nil, errors.New("the store's URL is not valid: write redis://USER:PASSWORD@HOST:PORT/DB, " +
			"rediss:// for TLS, or postgres://USER:PASSWORD@HOST:PORT/DATABASE, with the password percent-encoded")
	}
	silenceClient()
	options.MaxRetries = -1 // a commit whose answer was lost must not be sent again
	options.DialerRetries = 1
	options.DialTimeout = commandTimeout
	options.ReadTimeout = commandTimeout
	options.WriteTimeout = commandTimeout
	options.Protocol = 2
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	if options.PoolSize == 0 {
		options.PoolSize = 64 // commits that arrive together share Valkey's flush
	}
	warn := sync.OnceFunc(warnOfHiddenSettings)
	// Any new connection may be to a server that was restarted with other settings.
	options.OnConnect = func(ctx context.Context, conn *redis.Conn) error { return checkSettings(ctx, conn, warn) }
	return redis.NewClient(options), nil
}

// await gives up on a command when ctx ends, which go-redis does not notice while it reads.
func await[T any](ctx context.Context, command func() (T, error)) (T, error) {
	var answer, none T
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = command()
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
