package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

func (b *bench) checkload(ctx context.Context, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, b.checkloadBinary, args...) //nolint:gosec // The user chooses the program.
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("checkload %s: %w\n%s", strings.Join(args, " "), err, stderr.String())
	}
	return stdout, nil
}

// load fails on any wrong verdict.
func (b *bench) load(ctx context.Context, p process, workload, field string, flags ...string) (sample, error) {
	args := []string{"load", "-addr", p.address, "-pid", strconv.Itoa(p.pid), "-workload", workload, "-text=" + strconv.FormatBool(field == "text")}
	report, err := b.checkload(ctx, append(args, flags...)...)
	if err != nil {
		return nil, err
	}
	figures := sample{startup: p.startup.Seconds() * 1000}
	err = json.Unmarshal(report, &figures)
	return figures, err
}

// compare measures the servers in turn on one of checkload's workloads.
func (b *bench) compare(ctx context.Context, workload, field string, servers ...server) ([]result, error) {
	return alternate(b, workload+", "+field, servers, func(s server) (sample, error) {
		return s.with(ctx, func(p process) (sample, error) {
			return b.load(ctx, p, workload, field, "-c", strconv.Itoa(inFlight), "-d", b.duration.String(), "-warmup", b.warmup().String())
		})
	})
}

// confirm shows that a server both allows and denies, in a process that is not measured.
func (b *bench) confirm(ctx context.Context, s server, field string) error {
	_, err := s.with(ctx, func(p process) (sample, error) {
		for _, workload := range b.workloads {
			for _, deny := range []string{"-deny=false", "-deny"} {
				if _, err := b.load(ctx, p, workload, field, deny, "-c", "2", "-d", "100ms", "-warmup", "0"); err != nil {
					return nil, err
				}
			}
		}
		return sample{}, nil
	})
	return err
}
