package main

import "fmt"

// The colours are mid-tones, which read on both a light and a dark page.
const (
	ink         = "#777f89"
	chartWidth  = 640
	barsLeft    = 64
	barsWidth   = 520
	barsTop     = 62
	barPitch    = 18
	groupMargin = 12
)

var chartBars = []struct{ name, colour string }{{"toolgate", "#2f81f7"}, {"OPA-Envoy, tuned", "#d9822b"}}

// chart draws CPU per check relative to the no-op, which is each workload's first result.
func chart(workloads []string, results [][]result) []byte {
	longest := 1.0
	ratios := make([][]float64, len(results))
	for i, servers := range results {
		for _, judge := range servers[1:] {
			ratio := judge[cpu].over(servers[0][cpu])
			if !ratio.measured() {
				break
			}
			ratios[i] = append(ratios[i], ratio.median())
			longest = max(longest, ratio.median())
		}
	}
	unit := barsWidth / longest
	bars := len(results[0]) - 1
	groupPitch := bars*barPitch + groupMargin
	bottom := barsTop + len(results)*groupPitch - groupMargin

	const title = "Server CPU per check, relative to an empty gRPC call (lower is better)"
	var svg []byte
	draw := func(format string, args ...any) { svg = fmt.Appendf(svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="system-ui, sans-serif" font-size="13" fill="%s">`, chartWidth, bottom+28, ink)
	draw(`<title>%s</title><text x="8" y="18" font-size="14" font-weight="600">%[1]s</text>`, title)
	for i, bar := range chartBars[:bars] {
		x := barsLeft + 100*i
		draw(`<rect x="%d" y="33" width="11" height="11" rx="2" fill="%s"/><text x="%d" y="43">%s</text>`, x, bar.colour, x+16, bar.name)
	}
	for i, workload := range workloads {
		top := barsTop + i*groupPitch
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, barsLeft-8, top+bars*barPitch/2+3, workload)
		for j, ratio := range ratios[i] {
			y := top + j*barPitch
			draw(`<rect x="%d" y="%d" width="%.1f" height="15" rx="2" fill="%s"/>`, barsLeft, y, ratio*unit, chartBars[j].colour)
			draw(`<text x="%.1f" y="%d">%s×</text>`, barsLeft+max(ratio, 1)*unit+6, y+12, figure(ratio)) // clear of the line
		}
	}
	draw(`<path d="M%.1f %dV%d" stroke="%s" stroke-dasharray="3 3"/>`, barsLeft+unit, barsTop-6, bottom+5, ink)
	draw(`<text x="%.1f" y="%d" text-anchor="middle">no-op</text></svg>`, barsLeft+unit, bottom+20)
	return svg
}
