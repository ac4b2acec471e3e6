// Command bench measures what a check, a turn and an event cost, and prints Markdown tables. Run it
// with `make bench`, which builds the programs that it starts. It needs Linux's /proc.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// inFlight is the number of requests that a closed loop keeps open.
const inFlight = 16

// bench is one run's settings.
type bench struct {
	parts, workloads, fields []string
	rounds, rate, entries    int
	duration                 time.Duration
	streams                  int
	chart, profileDir        string
	outcomes                 []outcome

	toolgateBinary, checkloadBinary, peerBinary string
	bareproxyBinary, litellmBinary              string
	baselineBinary                              string // an earlier release
	fullStore                                   string // kept between runs
	rulesDir                                    string // holds pack.yaml and peer.rego
	dir                                         string // scratch
}

var parts = map[string]func(*bench, context.Context) error{
	"checks": (*bench).checks, "packs": (*bench).packs, "scaling": (*bench).scaling, "envoy": (*bench).envoy,
	"redaction": (*bench).redaction, "store": (*bench).store, "history": (*bench).history, "envoy-memory": (*bench).envoyMemory,
	"turn": (*bench).turn, "events": (*bench).events,
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b, err := parseFlags()
	if err != nil {
		return err
	}
	b.dir, err = os.MkdirTemp("", "toolgate-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	defer stop()
	if _, err := b.checkload(ctx, "bodies", "-dir", b.dir); err != nil {
		return err
	}

	fmt.Printf("%d cores, %s, %d in flight, %d rounds of %v, each on a fresh server. ",
		runtime.NumCPU(), runtime.Version(), inFlight, b.rounds, b.duration)
	fmt.Println("A cell is the median (lowest–highest) of the rounds; ratios and differences are taken within each round.")
	if b.peerBinary == "" {
		fmt.Println("\nThe peer is left out: $OPA_ENVOY is not set.")
	}
	for _, part := range b.parts {
		if err := parts[part](b, ctx); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	b.printTargets()
	return nil
}

func parseFlags() (*bench, error) {
	b := &bench{peerBinary: os.Getenv("OPA_ENVOY"), litellmBinary: os.Getenv("LITELLM")}
	listFlag(&b.parts, "only", "parts to run", "checks", "turn", "events", "packs", "scaling", "redaction", "store", "history", "envoy", "envoy-memory")
	listFlag(&b.workloads, "workloads", "workloads for checks, the large pack and envoy", "small", "call", "agent", "large")
	listFlag(&b.fields, "fields", "how a check carries the body; packs, scaling, the targets and the chart use the first", "text", "raw")
	flag.IntVar(&b.rounds, "rounds", 3, "times to measure each server")
	flag.DurationVar(&b.duration, "d", 1500*time.Millisecond, "length of one measurement, after a fifth of it as warm-up")
	flag.IntVar(&b.rate, "rate", 250, "requests a second while latency is measured through Envoy")
	flag.IntVar(&b.streams, "streams", inFlight, "turns that the turn part keeps open")
	flag.StringVar(&b.profileDir, "profile", "", "`folder` for toolgate's CPU profiles; make bench PROFILE=folder sets it")
	flag.StringVar(&b.bareproxyBinary, "bareproxy", ".tools/bareproxy", "the bareproxy `binary`")
	flag.StringVar(&b.chart, "chart", "", "SVG `file` for a chart of the checks part")
	flag.StringVar(&b.toolgateBinary, "toolgate", ".tools/toolgate", "the toolgate `binary`")
	flag.StringVar(&b.baselineBinary, "baseline", ".tools/toolgate-230948e", "the `binary` that the store part compares with")
	flag.IntVar(&b.entries, "entries", 1_000_000, "entries in the full store")
	flag.StringVar(&b.fullStore, "full", "", "`file` in which to keep the full store for later runs")
	flag.StringVar(&b.checkloadBinary, "checkload", ".tools/checkload", "the checkload `binary`")
	flag.StringVar(&b.rulesDir, "rules", "e2e/checkload", "`folder` of checkload's pack.yaml and peer.rego")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	case b.rounds < 1 || b.rate < 1 || b.streams < 1 || b.duration <= 0:
		return nil, errors.New("-rounds, -rate, -streams and -d must be positive")
	case b.chart != "" && !slices.Contains(b.parts, "checks"):
		return nil, errors.New("-chart draws the checks part; add it to -only")
	}
	return b, nil
}

// listFlag takes some of the choices, separated by commas. The default is all.
func listFlag(list *[]string, name, usage string, choices ...string) {
	*list = choices
	all := strings.Join(choices, ",")
	flag.Func(name, usage+" (default "+all+")", func(value string) error {
		*list = strings.Split(value, ",")
		for _, item := range *list {
			if !slices.Contains(choices, item) {
				return fmt.Errorf("%q is not one of %s", item, all)
			}
		}
		return nil
	})
}

func (b *bench) warmup() time.Duration { return b.duration / 5 }
