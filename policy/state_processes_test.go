package policy_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/policy/decision"
)

func TestKillsOfFourProcessesOnOneFile(t *testing.T) {
	const processes = 4
	path := filepath.Join(t.TempDir(), "state.db")
	journals := make([][]string, processes)
	var running sync.WaitGroup
	for i := range uint64(processes) {
		// Processes in the same round race for the same keys.
		running.Go(func() {
			random := rand.New(rand.NewPCG(7, i))
			for round := range *crashRounds / processes {
				journals[i] = append(journals[i], crashOnce(t, random, round, path, nil)...)
			}
		})
	}
	running.Wait()
	app := applicationOn(t, path)
	journal := slices.Concat(journals...)
	expectNothingLost(t, app, journal)
	expectActionsRecorded(t, path, journal)
}

// expectActionsRecorded looks in the history for each thing that a person was told they had done.
func expectActionsRecorded(t *testing.T, address string, journal []string) {
	s, err := store.Open(t.Context(), address, time.Now)
	check(t, err)
	defer s.Close()
	log := store.History(s)
	if log == nil { // Valkey holds none
		return
	}
	for hasMore := true; hasMore; {
		hasMore, err = log.Maintain(t.Context(), time.Now(), history.Limits{})
		check(t, err)
	}
	isAction := func(row history.Row) bool { return row.Stage == decision.StageAdmin }
	for _, line := range journal {
		fields := strings.Fields(line)
		if fields[0] != "approved" && fields[0] != "resolved" {
			continue
		}
		story, err := log.Story(t.Context(), fields[1], nil)
		if err != nil || !slices.ContainsFunc(story, isAction) {
			t.Errorf("not in the history: %s (%v)", line, err)
		}
	}
}
