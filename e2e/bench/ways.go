package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"time"
)

const codingPreset = "preset:coding-agent"

// way is what stands between the client and the model.
type way struct {
	name    string
	refusal string // is in the answer to a bad call; empty if this way judges nothing
	// with runs its processes for as long as use takes. The client talks to the first.
	with func(ctx context.Context, use func(processes) (sample, error)) (sample, error)
}

type processes []process

func (all processes) address() string { return all[0].address }

// cpuDuring returns the CPU time that each process used while work ran.
func (all processes) cpuDuring(work func() error) ([]time.Duration, error) {
	used := make([]time.Duration, len(all))
	for i, p := range all {
		before, err := p.cpuTime()
		if err != nil {
			return nil, err
		}
		used[i] = -before
	}
	if err := work(); err != nil {
		return nil, err
	}
	for i, p := range all {
		after, err := p.cpuTime()
		if err != nil {
			return nil, err
		}
		used[i] += after
	}
	return used, nil
}

func sum(times []time.Duration) (total time.Duration) {
	for _, t := range times {
		total += t
	}
	return total
}

func wayThrough(s server, refusal string) way {
	return way{s.name, refusal, func(ctx context.Context, use func(processes) (sample, error)) (sample, error) {
		return s.with(ctx, func(p process) (sample, error) { return use(processes{p}) })
	}}
}

// bareProxy has the GOGC that serve sets for itself.
func (b *bench) bareProxy(m *model) way {
	return wayThrough(server{name: "Bare proxy", env: []string{"GOGC=400"}, command: func(address, _ string) ([]string, error) {
		return []string{b.bareproxyBinary, address, m.upstream.URL}, nil
	}}, "")
}

// toolgateProxy has default flags, but for a decision log in a file.
func (b *bench) toolgateProxy(m *model) way {
	return wayThrough(server{name: "toolgate", command: func(address, dir string) ([]string, error) {
		return []string{
			b.toolgateBinary, "serve", "--pack", codingPreset, "--listen", address, "--upstream", m.upstream.URL,
			"--decision-log", filepath.Join(dir, "decisions.jsonl"), "--store", filepath.Join(dir, "toolgate.db"),
		}, nil
	}}, "command_not_allowed")
}

// way is Envoy, and then its judge if it has one.
func (s setup) way(m *model, refusal string) way {
	if s.judge == nil {
		envoy := s.envoy(m.address(), m.address()) // no filter uses the judge's clusters
		envoy.name = s.name
		return wayThrough(envoy, "")
	}
	return way{s.name, refusal, func(ctx context.Context, use func(processes) (sample, error)) (sample, error) {
		return s.judge.with(ctx, func(judge process) (sample, error) {
			return s.envoy(judge.address, m.address()).with(ctx, func(envoy process) (sample, error) { return use(processes{envoy, judge}) })
		})
	}}
}

// confirm shows that the good turn passes whole, and that a way that judges refuses the bad one.
func (w way) confirm(ctx context.Context, m *model, address string, good, bad play) error {
	m.playing.Store(&good)
	got, err := m.take(ctx, address)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(contentOf(string(got.body)), contentOf(good.answer())) {
		return fmt.Errorf("the answer was changed, and ends with %q", got.ending())
	}
	if w.refusal == "" {
		return nil
	}
	m.playing.Store(&bad)
	got, err = m.ask(ctx, address)
	if bytes.Contains(got.body, []byte(bad.callMark)) || !bytes.Contains(got.body, []byte(w.refusal)) {
		return errors.Join(err, fmt.Errorf("a bad call was not refused: status %d, and %q", got.status, got.ending()))
	}
	return nil
}

// content is the part of an event, or of a whole answer, that a model wrote. LiteLLM adds to the rest.
type content struct {
	Blocks  []block  `json:"content"`
	Block   block    `json:"content_block"`
	Delta   object   `json:"delta"`
	Choices []object `json:"choices"`
}

func contentOf(answer string) []content {
	var all []content
	for line := range strings.Lines(answer) {
		var c content
		if err := json.Unmarshal([]byte(strings.TrimPrefix(line, "data:")), &c); err == nil {
			all = append(all, c)
		}
	}
	return all
}
