package admin

import (
	"time"

	"toolgate.example/toolgate/internal/history"
)

// A chart is stacked columns, one unit wide each, on a canvas that is chartHeight high.
type chart struct {
	Top     int64 // the count that fills the height
	Columns []column
}

const (
	chartHeight = 100.0
	// thinnestBand keeps one refusal in sight among a million calls.
	thinnestBand = 1.5
)

type column struct {
	figures
	Time  time.Time
	Bands []band
}

// A band is a part of a column. Its Tone is a class in the stylesheet.
type band struct {
	Tone      string
	Y, Height float64
}

// height counts a column. Offers and results are refused too, so more may be stopped than called.
func height(c history.Counts) int64 { return max(c.Calls, c.Refused+c.Pending+c.Shadow) }

func newChart(base string, counted history.Overview) chart {
	var c chart
	for _, point := range counted.Series {
		c.Top = max(c.Top, height(point.Counts))
	}
	for _, point := range counted.Series {
		c.Columns = append(c.Columns, column{
			figures: figures{Counts: point.Counts, Link: historyLink(base, point.Time, point.Time.Add(counted.Step))},
			Time:    point.Time,
			Bands:   bands(point.Counts, c.Top),
		})
	}
	return c
}

// bands stacks a column from the bottom, with refusals first, where they can be compared.
func bands(c history.Counts, top int64) []band {
	parts := []struct {
		tone  string
		count int64
	}{{"bad", c.Refused}, {"shadow", c.Shadow}, {"warn", c.Pending}, {"passed", height(c) - c.Refused - c.Shadow - c.Pending}}
	var stack []band
	y := chartHeight
	for _, part := range parts {
		if part.count == 0 {
			continue
		}
		tall := max(chartHeight*float64(part.count)/float64(top), thinnestBand)
		y -= tall
		stack = append(stack, band{part.tone, y, tall})
	}
	return stack
}
