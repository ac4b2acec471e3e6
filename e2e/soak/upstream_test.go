package soak_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Headers by which a client and the upstream talk past toolgate.
const (
	forbiddenHeader = "X-Soak-Forbidden" // why this request must never arrive
	accountHeader   = "X-Soak-Account"   // what a run is counted under
	mostRunsHeader  = "X-Soak-Most-Runs"
	breakHeader     = "X-Soak-Break"
	proposeHeader   = "X-Soak-Propose" // a proposal, as JSON
	digestHeader    = "X-Soak-Digest"  // of the body that an edit must give
	reachedHeader   = "X-Soak-Reached" // on each of the upstream's responses
)

// An upstream is the model and the tools' handler. It honours no key, and keeps its own counts.
type upstream struct {
	*tally
	counting sync.Mutex
	runs     map[string]int
}

func newUpstream(y *tally) *upstream { return &upstream{tally: y, runs: map[string]int{}} }

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if why := r.Header.Get(forbiddenHeader); why != "" {
		u.fail(wrongAllow, "the upstream got: %s", why)
	}
	w.Header().Set(reachedHeader, "yes")
	w.Header().Set("Content-Type", "application/json")
	body, err := io.ReadAll(r.Body) // A request that was cut off counts all the same.
	u.wantNoSecret("the upstream", string(body))
	if want := r.Header.Get(digestHeader); want != "" && err == nil && digest(string(body)) != want {
		u.fail(wrongEdit, "the upstream got %.300s", body)
	}
	var p proposal
	switch {
	case r.URL.Path == "/mcp":
		u.run(w, r)
	case json.Unmarshal([]byte(r.Header.Get(proposeHeader)), &p) == nil:
		if p.Streamed {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		for i, piece := range p.pieces() {
			if i == 2 && r.Header.Get(breakHeader) == "pause" { // inside the call
				<-r.Context().Done()
				return
			}
			fmt.Fprint(w, piece)
			_ = http.NewResponseController(w).Flush() // The client may have left.
			time.Sleep(10 * time.Millisecond)
		}
	default:
		fmt.Fprint(w, plainAnswer)
	}
}

func (u *upstream) run(w http.ResponseWriter, r *http.Request) {
	account := r.Header.Get(accountHeader)
	u.counting.Lock()
	u.runs[account]++
	runs := u.runs[account]
	u.counting.Unlock()
	if most, err := strconv.Atoi(r.Header.Get(mostRunsHeader)); err == nil && runs > most {
		u.fail(doubleRun, "%s ran %d times, and may run %d", account, runs, most)
	}
	time.Sleep(30 * time.Millisecond) // so that faults find calls in flight
	switch r.Header.Get(breakHeader) {
	case "reset":
		panic(http.ErrAbortHandler)
	case "500":
		w.WriteHeader(http.StatusInternalServerError)
	default:
		fmt.Fprintf(w, result, secret.Value, receipt(account, runs))
	}
}

const result = `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Done with %s"}],"structuredContent":{"receipt":%q}}}`

func receipt(account string, run int) string { return fmt.Sprintf("%s, run %d.", account, run) }

const plainAnswer = `{"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"Hello."},"finish_reason":"stop"}]}`

// A proposal is a chat answer with one call, whose id is callID.
type proposal struct {
	Tool, Query string
	Padding     int
	Streamed    bool
}

const callID = "call_of_the_soak"

func (p proposal) pieces() []string {
	arguments := fmt.Sprintf(`{"note":%q,"query":%q}`, strings.Repeat("n", p.Padding), p.Query)
	call := func(arguments string) string {
		return fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]`, callID, p.Tool, arguments)
	}
	if !p.Streamed {
		return []string{`{"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant",`, call(arguments) + `},"finish_reason":"tool_calls"}]}`}
	}
	event := func(delta, finish string) string {
		return fmt.Sprintf(`data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{%s},"finish_reason":%s}]}`+"\n\n", delta, finish)
	}
	cut := len(arguments) - len(p.Query) // inside the query, so that neither half matches
	return []string{
		event(`"role":"assistant","content":"One moment."`, "null"),
		event(call(arguments[:cut]), "null"),
		event(fmt.Sprintf(`"tool_calls":[{"index":0,"function":{"arguments":%q}}]`, arguments[cut:]), "null"),
		event("", `"tool_calls"`),
		"data: [DONE]\n\n",
	}
}
