package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// trial is a server and the request to time, for what checkload cannot send.
type trial struct {
	server  server
	allowed request
	denied  []request // sent first, to show that the rules under test are at work
}

// compareTrials returns the CPU per check of each.
func (b *bench) compareTrials(ctx context.Context, what string, base, other trial) (baseCPU, otherCPU series, err error) {
	results, err := alternate(b, what, []trial{base, other}, func(t trial) (sample, error) {
		return t.server.with(ctx, func(p process) (sample, error) { return b.drive(ctx, p, t) })
	})
	if err != nil {
		return nil, nil, err
	}
	return results[0][cpu], results[1][cpu], nil
}

func dial(p process) (*grpc.ClientConn, error) {
	return grpc.NewClient(p.address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
}

func check(ctx context.Context, conn *grpc.ClientConn, encoded message) (reply message, err error) {
	err = conn.Invoke(ctx, "/envoy.service.auth.v3.Authorization/Check", encoded, &reply, grpc.ForceCodec(codec{}))
	return reply, err
}

func (b *bench) drive(ctx context.Context, p process, t trial) (sample, error) {
	conn, err := dial(p)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(2*b.duration+patience, cancel).Stop() // a deadline would reach the server, and cost it a timer
	sender := func(r request, want bool) func() error {
		encoded := r.checkRequest(b.fields[0] == "text")
		return func() error {
			reply, err := check(ctx, conn, encoded)
			if err != nil {
				return err
			}
			if reply.allows() != want {
				return fmt.Errorf("allowed is %t for a request to %s, want %t: %.600q", !want, r.path, want, reply)
			}
			return nil
		}
	}
	for _, r := range t.denied {
		if err := sender(r, false)(); err != nil {
			return nil, err
		}
	}
	send := sender(t.allowed, true)
	if _, err := closedLoop(b.warmup(), send); err != nil {
		return nil, err
	}
	before, errBefore := p.cpuTime()
	checks, err := closedLoop(b.duration, send)
	after, errAfter := p.cpuTime()
	return sample{cpu: micros(after-before) / float64(checks)}, errors.Join(errBefore, err, errAfter)
}
