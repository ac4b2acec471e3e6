package history_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"toolgate.example/toolgate/internal/history"
)

type failingLog struct {
	history.Memory
	isDown atomic.Bool
}

func (l *failingLog) Deliver(ctx context.Context, batch history.Batch) error {
	if l.isDown.Load() {
		return errors.New("down")
	}
	return l.Memory.Deliver(ctx, batch)
}

func TestEachRowIsWrittenOrCountedInAGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := &failingLog{}
		log.isDown.Store(true)
		w := history.NewWriter(log, history.Limits{}, time.Now)
		defer w.Close()
		item := make([]byte, 1, 1<<20)
		for range 100 {
			w.Add(history.Row{Time: time.Now(), IsBatched: true, Item: item})
			time.Sleep(time.Second)
		}
		w.Add(history.Row{Time: time.Now(), Caller: "person", Item: item})
		log.isDown.Store(false)
		time.Sleep(time.Second)

		var written, lost int64
		rows := must(log.Page(t.Context(), history.Filter{Limit: 200})).Rows
		for _, row := range rows[1:] {
			if row.Stage != history.StageGap {
				written++
				continue
			}
			var item struct{ Gap history.Gap }
			check(t, json.Unmarshal(row.Item, &item))
			lost += item.Gap.Lost
			if item.Gap.To.Sub(item.Gap.From) != time.Duration(item.Gap.Lost-1)*time.Second {
				t.Errorf("the gap is %+v", item.Gap)
			}
		}
		if rows[0].Caller != "person" || lost == 0 || written+lost != 100 {
			t.Errorf("%d were written, %d lost, and the last is by %q", written, lost, rows[0].Caller)
		}
	})
}

func TestACrashLeavesAGapAndAShutdownDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := openLog(t, newFile(t))
		w := history.NewWriter(log, history.Limits{}, time.Now)
		w.Add(history.Row{Time: time.Now(), Item: []byte("1")})
		w.Close()
		crashed := history.Batch{Writer: 1, Number: 1, Rows: []history.Row{{Time: time.Now(), Item: []byte("2")}}}
		check(t, log.Deliver(t.Context(), crashed))
		time.Sleep(time.Minute)
		maintain(t, log, time.Now(), history.Limits{})
		rows := must(log.Page(t.Context(), history.Filter{})).Rows
		if len(rows) != 3 || rows[0].Stage != history.StageGap {
			t.Errorf("got %v", items(rows))
		}
	})
}

func TestAStopDuringAnOutageLeavesAGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := &cutOffLog{Log: openLog(t, newFile(t))}
		w := history.NewWriter(log, history.Limits{}, time.Now)
		time.Sleep(time.Minute)
		log.isDown.Store(true)
		time.Sleep(20 * time.Second)
		lostAt := time.Now()
		w.Add(history.Row{Time: lostAt, Item: []byte("1")})
		w.Close()
		time.Sleep(time.Minute)
		maintain(t, log, time.Now(), history.Limits{})
		rows := must(log.Page(t.Context(), history.Filter{})).Rows
		if len(rows) != 1 || rows[0].Stage != history.StageGap || rows[0].Time.Before(lostAt) {
			t.Errorf("got %v", items(rows))
		}
	})
}

type cutOffLog struct {
	history.Log
	isDown atomic.Bool
}

func (l *cutOffLog) Deliver(ctx context.Context, batch history.Batch) error {
	if l.isDown.Load() {
		return errors.New("down")
	}
	return l.Log.Deliver(ctx, batch)
}
