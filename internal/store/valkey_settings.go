package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/redis/go-redis/v9"
)

const canForget = "it can forget a call that ran"

var requiredSettings = []struct{ name, value, orElse string }{
	{"maxmemory-policy", "noeviction", canForget},
	{"appendonly", "yes", canForget},
	{"appendfsync", "always", canForget},
	{"no-appendfsync-on-rewrite", "no", canForget},
	{"cluster-enabled", "no", "it cannot run toolgate's transactions"},
}

func warnOfHiddenSettings() {
	slog.Warn("Valkey does not show its settings: make sure of maxmemory-policy noeviction, " +
		"appendonly yes, appendfsync always and no-appendfsync-on-rewrite no, or a call may run twice")
}

// checkSettings calls hidden for each setting that it cannot learn.
func checkSettings(ctx context.Context, conn *redis.Conn, hidden func()) error {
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
		} else if got != want.value {
			return unfit(fmt.Sprintf("it runs with %s %s, so %s: set %s %s", want.name, got, want.orElse, want.name, want.value))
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
