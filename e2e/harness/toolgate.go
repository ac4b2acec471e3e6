package harness

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// Serve says how to run `toolgate serve`.
type Serve struct {
	Pack  string // a file or a folder
	Flags []string
	Env   []string
	GRPC  string // a port on loopback if empty
}

// Toolgate is a running `toolgate serve`.
type Toolgate struct {
	*Process
	GRPC  string // host:port
	serve Serve
	dir   string // the working folder, which a restart keeps with its store
}

// Decision is a line of the decision log, or the output of `check --json`.
type Decision struct {
	ID       string    `json:"decision_id"`
	Verdict  string    `json:"verdict"`
	Code     string    `json:"code"`
	Pack     string    `json:"pack"`
	Policy   string    `json:"policy"`
	Caller   string    `json:"caller"`
	Findings []Finding `json:"findings"`
	Details  struct {
		RequestedTools []string `json:"requested_tools"`
	} `json:"details"`
}

// Finding is one of a decision's findings.
type Finding struct{ Code, Tool, Path, Rule, Message string }

// StartToolgate returns once toolgate is listening.
func StartToolgate(t testing.TB, serve Serve) *Toolgate {
	t.Helper()
	g := &Toolgate{GRPC: cmp.Or(serve.GRPC, "127.0.0.1:0"), serve: serve, dir: t.TempDir()}
	g.start(t)
	return g
}

// Restart runs toolgate again on the same gRPC port, after Stop or Kill. The
// decision log starts afresh.
func (g *Toolgate) Restart() {
	g.t.Helper()
	g.start(g.t)
}

func (g *Toolgate) start(t testing.TB) {
	t.Helper()
	args := append([]string{Binary(t), "serve", "--pack", g.serve.Pack, "--grpc", g.GRPC}, g.serve.Flags...)
	g.Process = Command{Args: args, Env: g.serve.Env, Dir: g.dir}.Start(t)
	g.GRPC = g.Address("grpc")
}

// Address returns the host:port that toolgate announced for a listener.
func (g *Toolgate) Address(listener string) string {
	g.t.Helper()
	return g.announced(`toolgate: ` + listener + ` listening on (\S+)\n`)
}

// Decisions returns the decision log as it stands. It may lag behind the
// answers; Decision waits.
func (g *Toolgate) Decisions() []Decision {
	g.t.Helper()
	var decisions []Decision
	for line := range strings.Lines(g.Stdout()) {
		if !strings.HasSuffix(line, "\n") {
			break // still being written
		}
		var decision Decision
		must(g.t, json.Unmarshal([]byte(line), &decision))
		decisions = append(decisions, decision)
	}
	return decisions
}

// Decision waits for a decision to be logged and returns it.
func (g *Toolgate) Decision(id string) Decision {
	g.t.Helper()
	var decisions []Decision
	at := -1
	Eventually(g.t, "decision "+id+" in the log", func() bool {
		decisions = g.Decisions()
		at = slices.IndexFunc(decisions, func(d Decision) bool { return d.ID == id })
		return at >= 0
	})
	return decisions[at]
}
