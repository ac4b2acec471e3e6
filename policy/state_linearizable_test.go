package policy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"toolgate.example/toolgate/policy/decision"
)

const modelKeys = 3

// A ledgerModel is one caller's state for a tool with a key, an approval and a budget.
type ledgerModel struct {
	spent int
	keys  [modelKeys]keyModel
}

type keyModel struct {
	run, repeatGets string // both empty while the key may run
	approval        string
	approved        bool
}

// A ledgerStep is an action and its answer. id is of the run or the approval that either names.
type ledgerStep struct {
	key                int
	action, answer, id string
}

// after returns the next state, and whether the step's answer is the right one.
func (m ledgerModel) after(step ledgerStep) (ledgerModel, bool) {
	k := &m.keys[step.key]
	var want string
	switch step.action {
	case "ask":
		want = m.ask(k, step.id)
	case "approve":
		want = "refused"
		if k.approval == step.id && !k.approved {
			k.approved = true
			want = "done"
		}
	case "committed":
		k.repeatGets = "replay " + resultOfRun(k.run)
		want = "done"
	case "unknown":
		k.repeatGets = "effect_unknown"
		want = "done"
	case "impossible":
		k.run = ""
		k.repeatGets = ""
		want = "done"
	}
	return m, step.answer == want
}

func (m *ledgerModel) ask(k *keyModel, id string) string {
	switch {
	case k.repeatGets != "":
		return k.repeatGets
	case m.spent == gatedBudget:
		return "budget_exceeded"
	case k.approved:
		*k = keyModel{run: id, repeatGets: "in_flight"}
		m.spent++
		return "allow"
	case k.approval == "":
		k.approval = id
	}
	return "approval_required " + k.approval
}

type ledgerHistory struct {
	clock atomic.Int64
	mu    sync.Mutex
	steps []porcupine.Operation
}

func (h *ledgerHistory) record(key int, action string, do func() (answer, id string)) ledgerStep {
	step := ledgerStep{key: key, action: action}
	began := h.clock.Add(1)
	step.answer, step.id = do()
	ended := h.clock.Add(1)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.steps = append(h.steps, porcupine.Operation{Input: step, Call: began, Return: ended})
	return step
}

// play asks once, and does what the answer calls for.
func (h *ledgerHistory) play(t *testing.T, app application, random *rand.Rand) {
	key := random.IntN(modelKeys)
	asked := h.record(key, "ask", func() (string, string) {
		switch d := app.ask("gated", fmt.Sprint(key)); d.Verdict {
		case decision.Pending:
			return "approval_required " + d.ApprovalID, d.ApprovalID
		case decision.Replay:
			return "replay " + string(d.Result), ""
		default:
			return answerOf(d), d.ID
		}
	})
	id := asked.id
	desk := app.AsOperator()
	then := func(action string, worked func() bool) {
		h.record(key, action, func() (string, string) { return map[bool]string{true: "done", false: "refused"}[worked()], id })
	}
	switch fate := random.IntN(5); {
	case asked.answer == "approval_required "+id:
		then("approve", func() bool { _, err := desk.Approve(t.Context(), id, ""); return err == nil })
	case asked.answer != "allow":
	case fate == 0:
		then("committed", func() bool { return app.succeed(id).Effect == decision.Committed })
	case fate <= 2:
		then("impossible", func() bool { return app.tell(id, `{"error":"not_run"}`).Effect == decision.Impossible })
	default:
		then("unknown", func() bool { return app.tell(id, `{"error":"timeout"}`).Effect == decision.Unknown })
		if fate == 3 {
			then("committed", func() bool { return app.succeed(id).Effect == decision.Committed })
		} else {
			then("impossible", func() bool { _, err := desk.Resolve(t.Context(), id, decision.Impossible, nil); return err == nil })
		}
	}
}

func TestConcurrentHistoriesAreLinearizable(t *testing.T) {
	silenceLog(t)
	model := porcupine.Model{
		Init: func() any { return ledgerModel{} },
		Step: func(state, input, _ any) (bool, any) {
			before, _ := state.(ledgerModel)
			step, _ := input.(ledgerStep)
			next, right := before.after(step)
			return right, next
		},
	}
	onDurableStores(t, func(t *testing.T, address string, server storeServer) {
		replicas := []application{applicationOn(t, address)}
		if server != nil {
			replicas = append(replicas, applicationOn(t, address))
		}
		for seed := range 20 {
			var history ledgerHistory
			var clients sync.WaitGroup
			for client := range 6 {
				app := application{replicas[client%len(replicas)].Engine, fmt.Sprint("agent-", seed)}
				random := rand.New(rand.NewPCG(uint64(seed), uint64(client)))
				clients.Go(func() {
					for range 10 {
						history.play(t, app, random)
					}
				})
			}
			clients.Wait()
			if result := porcupine.CheckOperationsTimeout(model, history.steps, time.Minute); result != porcupine.Ok {
				t.Fatalf("seed %d: %s: %+v", seed, result, history.steps)
			}
			// The checker must be able to object: here, to one run made two.
			run := slices.IndexFunc(history.steps, func(op porcupine.Operation) bool {
				step, _ := op.Input.(ledgerStep)
				return step.answer == "allow"
			})
			if run < 0 || porcupine.CheckOperations(model, append(history.steps, history.steps[run])) {
				t.Fatalf("seed %d: no call ran, or a second run is accepted", seed)
			}
		}
	})
}
