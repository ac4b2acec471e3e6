package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/history"
)

// keptHistoryFlags say where a server keeps its history, and how much of it.
type keptHistoryFlags struct {
	History     string    `placeholder:"FILE|URL" help:"Where to keep the history if --store is Valkey: a file, or a postgres:// URL (nowhere). Other stores hold their own."`
	HistoryKeep retention `default:"90d" placeholder:"DURATION" help:"How long to keep the history, such as 30d or 12h (${default})."`
	HistoryMax  diskSize  `default:"1GiB" placeholder:"SIZE" help:"The size past which the history's oldest batched rows go first (${default})."`
}

func (f *keptHistoryFlags) historyOptions(hasAdmin bool) engine.HistoryOptions {
	return engine.HistoryOptions{
		Limits:       history.Limits{Keep: time.Duration(f.HistoryKeep), Max: int64(f.HistoryMax)},
		Address:      f.History,
		IsAlwaysKept: hasAdmin,
	}
}

// A retention is written as 90d, or as any duration.
type retention time.Duration

func (r *retention) UnmarshalText(text []byte) error {
	const longest = 100 * 365
	length, err := time.ParseDuration(string(text))
	if number, isDays := strings.CutSuffix(string(text), "d"); isDays {
		var days int
		days, err = strconv.Atoi(number)
		length = time.Duration(max(min(days, longest), 0)) * 24 * time.Hour
	}
	if err != nil || length <= 0 {
		return errors.New("give a time above zero, such as 90d or 12h")
	}
	*r = retention(length)
	return nil
}

// A diskSize is a [byteSize] that may be larger than memory.
type diskSize int64

func (s *diskSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size == 0 || size > math.MaxInt64 {
		return errors.New("give a size above zero, such as 500MiB or 20GiB")
	}
	*s = diskSize(size)
	return nil
}
