package main

import (
	"fmt"
	"os"
	"strings"
)

// metric names a figure by its key in checkload's report, where it has one.
type metric string

const (
	cpu       metric = "server_cpu_us_per_check"
	peakRSS   metric = "server_peak_rss_mib"
	p50       metric = "p50_us"
	p99       metric = "p99_us"
	perSecond metric = "checks_per_s"
	startup   metric = "startup_ms"
	inForce   metric = "in_force_ms"
)

type (
	sample map[metric]float64 // one measurement
	result map[metric]series  // a contender's, over all rounds
)

// alternate measures each contender once a round. Each round starts with the
// next one, so that none always runs first.
func alternate[T any](b *bench, what string, contenders []T, measure func(T) (sample, error)) ([]result, error) {
	fmt.Fprintln(os.Stderr, "measuring", what)
	if err := b.profileAs(what); err != nil {
		return nil, err
	}
	defer os.Unsetenv(profileVariable)
	results := make([]result, len(contenders))
	for i := range results {
		results[i] = result{}
	}
	for round := range b.rounds {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			figures, err := measure(contenders[i])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", what, err)
			}
			for name, value := range figures {
				results[i][name] = append(results[i][name], value)
			}
		}
	}
	return results, nil
}

// table is printed as Markdown.
type table struct {
	title   string
	columns []string
	rows    [][]string
}

func newTable(title string, columns ...string) *table { return &table{title: title, columns: columns} }

func (t *table) add(label string, cells ...series) {
	row := []string{label}
	for _, cell := range cells {
		row = append(row, cell.String())
	}
	t.rows = append(t.rows, row)
}

func (t *table) print() {
	fmt.Printf("\n### %s\n\n| %s |\n|%s\n", t.title, strings.Join(t.columns, " | "), strings.Repeat("---|", len(t.columns)))
	for _, row := range t.rows {
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
}
