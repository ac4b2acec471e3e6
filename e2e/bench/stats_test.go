package main

import (
	"slices"
	"testing"
)

func TestSeriesPrintsMedianAndSpread(t *testing.T) {
	for want, s := range map[string]series{
		"43.2":              {43.21},
		"2.00 (1.00–9.00)":  {9, 1, 2},
		"25.0 (10.0–11663)": {30, 11663, 10, 20},
		"-150 (-200–-100)":  series{100, 100}.minus(series{200, 300}),
		"2.00 (0.50–3.00)":  series{10, 20, 90}.over(series{5, 40, 30}), // the medians' ratio is 0.67
		"n/a":               series{1, 1, 1}.over(series{1, 0, 1}),
	} {
		if got := s.String(); got != want {
			t.Errorf("%v prints %q, want %q", []float64(s), got, want)
		}
	}
}

func TestPercentileIsByNearestRank(t *testing.T) {
	var s series
	for i := 200; i > 0; i-- {
		s = append(s, float64(i))
	}
	got := []float64{s.percentile(50), s.percentile(99), s[:10].percentile(99), s[199:].percentile(50)}
	if want := []float64{100, 198, 200, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if s[0] != 200 {
		t.Error("the rounds were reordered, which would break their pairing")
	}
}

func TestRoundsRotateAndStayPaired(t *testing.T) {
	var order []string
	b := &bench{rounds: 3}
	got, err := alternate(b, "test", []string{"a", "b"}, func(name string) (sample, error) {
		order = append(order, name)
		return sample{cpu: float64(len(order))}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"a", "b", "b", "a", "a", "b"}; !slices.Equal(order, want) {
		t.Errorf("ran %v, want %v", order, want)
	}
	if !slices.Equal(got[0][cpu], series{1, 4, 5}) || !slices.Equal(got[1][cpu], series{2, 3, 6}) {
		t.Errorf("got %v", got)
	}
}
