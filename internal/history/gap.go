package history

import (
	"encoding/json"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// A Gap is a time for which rows are missing. It is the member "gap" of an item with [StageGap].
type Gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Lost is zero after a crash, when the number is unknown.
	Lost int64 `json:"lost,omitempty"`
}

func (g *Gap) add(at time.Time) {
	if g.Lost == 0 || at.Before(g.From) {
		g.From = at
	}
	if at.After(g.To) {
		g.To = at
	}
	g.Lost++
}

// addRow counts a row or, if that is a gap, the rows that it stands for.
func (g *Gap) addRow(row *Row) {
	var item struct{ Gap Gap }
	if row.Stage == StageGap && json.Unmarshal(row.Item, &item) == nil {
		g.add(item.Gap.From)
		g.Lost += item.Gap.Lost - 2 // its first and last are added
	}
	g.add(row.Time)
}

func (g Gap) row() Row {
	item, _ := json.Marshal(struct { //nolint:errchkjson // times of the present always encode
		Time  time.Time      `json:"time"`
		Stage decision.Stage `json:"stage"`
		Gap   Gap            `json:"gap"`
	}{g.To, StageGap, g})
	return Row{Time: g.To, Stage: StageGap, Item: item}
}
