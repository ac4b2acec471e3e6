package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// series holds one figure for each round.
type series []float64

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// percentile is by nearest rank.
func (s series) percentile(p int) float64 {
	return slices.Sorted(slices.Values(s))[(len(s)*p+99)/100-1]
}

// over divides round by round, so that a slow spell of the machine cancels out.
func (s series) over(base series) series {
	return s.paired(base, func(a, b float64) float64 { return a / b })
}

func (s series) minus(base series) series {
	return s.paired(base, func(a, b float64) float64 { return a - b })
}

func (s series) paired(base series, combine func(a, b float64) float64) series {
	combined := make(series, len(s))
	for i := range s {
		combined[i] = combine(s[i], base[i])
	}
	return combined
}

// measured is false for a figure that was not taken, and for a ratio to zero.
func (s series) measured() bool {
	return len(s) > 0 && !slices.ContainsFunc(s, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}

// String gives the median and the spread.
func (s series) String() string {
	switch {
	case !s.measured():
		return "n/a"
	case len(s) == 1:
		return figure(s[0])
	}
	return fmt.Sprintf("%s (%s–%s)", figure(s.median()), figure(slices.Min(s)), figure(slices.Max(s)))
}

// figure keeps about three digits, and never uses an exponent.
func figure(x float64) string {
	decimals := 0
	if size := math.Abs(x); size < 10 {
		decimals = 2
	} else if size < 100 {
		decimals = 1
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}
