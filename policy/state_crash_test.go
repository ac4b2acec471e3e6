package policy_test

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

var crashRounds = flag.Int("crash-rounds", 24, "how many processes to kill on each store")

func TestKillsLoseNothingAndRunNothingTwice(t *testing.T) {
	if round, address, isChild := strings.Cut(os.Getenv(childVariable), " "); isChild {
		workUntilKilled(t, round, address)
	}
	onDurableStores(t, func(t *testing.T, address string, server storeServer) {
		random := rand.New(rand.NewPCG(5, 9))
		var journal []string
		for round := range *crashRounds {
			journal = append(journal, crashOnce(t, random, round, address, server)...)
		}
		app := applicationOn(t, address)
		expectNothingLost(t, app, journal)
		expectActionsRecorded(t, address, journal)
	})
}

func expectNothingLost(t *testing.T, app application, journal []string) {
	kinds := map[string]int{}
	seen := map[string]bool{}
	for _, line := range journal {
		fields := strings.Fields(line)
		kind := fields[0]
		subject := fields[1]
		kinds[kind]++
		if seen[kind+subject] && (kind == "ran" || kind == "spent") {
			t.Errorf("twice: %s", line)
		}
		seen[kind+subject] = true
		if !stillHolds(t, app, kind, subject, fields[2]) {
			t.Errorf("lost: %s", line)
		}
	}
	t.Log(kinds)
	if kinds["metered"] > meteredBudget {
		t.Errorf("a budget of %d admitted %d", meteredBudget, kinds["metered"])
	}
	if len(kinds) != 7 || kinds["ran"] <= kinds["committed"] {
		t.Errorf("the rounds missed a step, or never cut a call short: %v", kinds)
	}
}

// crashOnce returns what a child was told before it was killed.
func crashOnce(t *testing.T, random *rand.Rand, round int, address string, server storeServer) (told []string) {
	moment := func() { time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond) }
	child := childProcess(t, "TestKillsLoseNothingAndRunNothingTwice", fmt.Sprint(round, " ", address))
	child.Stderr = os.Stderr
	pipe, err := child.StdoutPipe()
	if err != nil || child.Start() != nil {
		t.Fatal("cannot start the child")
	}
	// Counting lines gives a slow machine as much work as a fast one. One round
	// in eight does not wait for the store to be open.
	output := bufio.NewScanner(pipe)
	lines := 1 + random.IntN(40)
	if round%8 == 0 {
		lines = 0
	}
	output.Scan() // "starting"; an early end shows below
	for len(told) < lines && output.Scan() {
		told = append(told, output.Text())
	}
	moment()
	if server != nil && round%5 == 0 {
		server.Kill()
		server.Restart()
		moment()
	}
	_ = child.Process.Kill()
	for output.Scan() {
		told = append(told, output.Text())
	}
	_ = child.Wait()
	if child.ProcessState.Exited() {
		t.Fatalf("round %d: the child ended by itself:\n%s", round, strings.Join(told, "\n"))
	}
	return told
}

func stillHolds(t *testing.T, app application, kind, subject, detail string) bool {
	switch kind {
	case "ran":
		answer := answerOf(app.ask("keyed", subject))
		return answer == "replay" || answer == "in_flight" || answer == "effect_unknown"
	case "committed":
		d := app.ask("keyed", subject)
		return d.Verdict == decision.Replay && string(d.Result) == resultOfRun(detail)
	case "metered", "resolved":
		return true // checked elsewhere
	}
	approval, err := app.AsOperator().Approval(t.Context(), subject)
	reached := map[decision.State]string{"pending": "asked", "approved": "asked approved", "spent": "asked approved spent"}
	return err == nil && strings.Contains(reached[approval.State], kind)
}

// workUntilKilled prints each thing that the engine acknowledges, in one write.
func workUntilKilled(t *testing.T, roundText, address string) {
	silenceLog(t)
	round, _ := strconv.Atoi(roundText)
	fmt.Println("starting")
	app := applicationOn(t, address)
	for worker := range 4 {
		go func() {
			random := rand.New(rand.NewPCG(uint64(round), uint64(worker)))
			// Workers race for the same keys, and repeat those that the last kill cut short.
			for n := 0; ; n++ {
				key := fmt.Sprint(round-random.IntN(2), "-", n/2)
				runKeyed(t, app, key, random.IntN(4) == 0)
				if random.IntN(2) == 0 {
					runApproved(t, app, key)
				}
				if random.IntN(4) == 0 && app.ask("metered", key).Verdict == decision.Allow {
					fmt.Println("metered", key, "-")
				}
			}
		}()
	}
	time.Sleep(time.Minute)
	t.Fatal("nothing killed this process")
}

func runKeyed(t *testing.T, app application, key string, timesOut bool) {
	d := app.ask("keyed", key)
	if d.Verdict != decision.Allow {
		return
	}
	fmt.Println("ran", key, d.ID)
	if timesOut {
		app.tell(d.ID, `{"error":"timeout"}`)
		if _, err := app.AsOperator().Resolve(t.Context(), d.ID, decision.Committed, []byte(resultOfRun(d.ID))); err != nil {
			return
		}
		fmt.Println("resolved", d.ID, key)
	} else if app.succeed(d.ID).Verdict != decision.Allow {
		return
	}
	fmt.Println("committed", key, d.ID)
}

func runApproved(t *testing.T, app application, key string) {
	d := app.ask("approved", key)
	if d.Verdict == decision.Pending {
		fmt.Println("asked", d.ApprovalID, key)
		if _, err := app.AsOperator().Approve(t.Context(), d.ApprovalID, ""); err == nil {
			fmt.Println("approved", d.ApprovalID, key)
		}
		d = app.ask("approved", key)
	}
	if d.Verdict == decision.Allow {
		fmt.Println("spent", d.ApprovalID, key)
	}
}
