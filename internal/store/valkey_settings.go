package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const canForget = "it can forget a call that ran"

// A setting is one that the server must have.
type setting struct{ name, value, orElse string }

var evictionPolicy = setting{"maxmemory-policy", "noeviction", canForget}

var requiredSettings = []setting{
	evictionPolicy,
	{"appendonly", "yes", canForget},
	{"appendfsync", "always", canForget},
	{"no-appendfsync-on-rewrite", "no", canForget},
	{"cluster-enabled", "no", "it cannot run toolgate's transactions"},
}

// check passes a value that is not known.
func (s setting) check(got string) error {
	if got == "" || got == s.value {
		return nil
	}
	return unfitError(fmt.Sprintf("it runs with %s %s, so %s: set %s %s", s.name, got, s.orElse, s.name, s.value))
}

// watch looks at the settings every second, since they can be changed under an
// open connection. Keys that were evicted meanwhile are lost for good.
func (v *valkey) watch(ctx context.Context) {
	evicted := -1
	for ctx.Err() == nil {
		report, err := await(ctx, func() (string, error) {
			report := v.client.Info(ctx, "stats").Val()
			return report, checkSettings(ctx, v.client, func() {})
		})
		if now, unknown := strconv.Atoi(infoField(report, "evicted_keys")); unknown == nil {
			if evicted >= 0 && now > evicted {
				v.problem.Store(new(error(errEvicted)))
				return
			}
			evicted = now
		}
		if _, isUnfit := errors.AsType[unfitError](err); isUnfit {
			v.problem.Store(&err)
		} else {
			v.problem.Store(nil)
		}
		select {
		case <-ctx.Done():
		case <-time.After(sweepEvery):
		}
	}
}

func warnOfHiddenSettings() {
	slog.Warn("Valkey does not show its settings: make sure of maxmemory-policy noeviction, " +
		"appendonly yes, appendfsync always and no-appendfsync-on-rewrite no, or a call may run twice")
}

// checkSettings calls hidden for each setting that it cannot learn.
func checkSettings(ctx context.Context, conn redis.Cmdable, hidden func()) error {
	report, err := conn.Info(ctx).Result()
	if err != nil && !forbidden(err) {
		return err
	}
	// Hosted services forbid CONFIG, but INFO tells some of the same.
	known := map[string]string{
		"maxmemory-policy": infoField(report, "maxmemory_policy"),
		"cluster-enabled":  map[string]string{"0": "no", "1": "yes"}[infoField(report, "cluster_enabled")],
	}
	for _, want := range requiredSettings {
		got := known[want.name]
		if got == "" {
			settings, err := conn.ConfigGet(ctx, want.name).Result()
			if err != nil && !forbidden(err) {
				return err
			}
			got = settings[want.name]
		}
		if got == "" {
			hidden()
		}
		if err := want.check(got); err != nil {
			return err
		}
	}
	if role := infoField(report, "role"); role == "slave" || role == "replica" { // which a failover can cure
		return errors.New("it is a replica: name its primary")
	}
	return nil
}

func forbidden(err error) bool {
	return redis.HasErrorPrefix(err, "NOPERM") || redis.HasErrorPrefix(err, "unknown")
}

func infoField(report, name string) string {
	_, rest, _ := strings.Cut(report, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}
