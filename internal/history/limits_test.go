package history_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

func TestAVeryLongStoryKeepsItsTwoEnds(t *testing.T) {
	const limit, polls = 5000, 50_000
	log := &history.Memory{}
	for i := range polls {
		log.Add(history.Row{Time: start.Add(time.Duration(i)), ID: strconv.Itoa(i), ApprovalID: "a", Item: fmt.Append(nil, i)})
	}
	told := items(must(log.Story(t.Context(), "a", nil)))
	if len(told) != limit || told[0] != "0" || told[limit-1] != strconv.Itoa(polls-1) {
		t.Errorf("it has %d rows, from %s to %s", len(told), told[0], told[len(told)-1])
	}
}

func TestAHistoryInMemoryKeepsTheNewestThatFit(t *testing.T) {
	const limitMiB = 16
	log := &history.Memory{}
	item := make([]byte, 1<<20)
	for i := range 10 * limitMiB {
		log.Add(history.Row{Time: start.Add(time.Duration(i)), ID: strconv.Itoa(i), Item: item})
	}
	rows := must(log.Page(t.Context(), history.Filter{Limit: 1000})).Rows
	if len(rows) > limitMiB || rows[0].ID != strconv.Itoa(10*limitMiB-1) {
		t.Errorf("it has %d rows, and the newest is %s", len(rows), rows[0].ID)
	}
}

func TestAnOverviewOfVeryManyToolsCountsEachCall(t *testing.T) {
	const tools = 100_000
	log := &history.Memory{}
	for i := range tools {
		log.Add(history.Row{Time: start, Tools: []string{strconv.Itoa(i)}, Stage: decision.StageCall, Verdict: decision.Allow})
	}
	overview := must(log.Overview(t.Context(), history.Period{Since: start, Until: start.Add(time.Hour)}))
	if overview.Total.Calls != tools || len(overview.Tools) > 100 {
		t.Errorf("it counts %d calls, and lists %d tools", overview.Total.Calls, len(overview.Tools))
	}
}
